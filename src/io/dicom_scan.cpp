#include "io/dicom_scan.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <memory>
#include <set>
#include <string_view>
#include <system_error>

#include "io/dicom_sorter.hpp"
#include "support/path_text.hpp"
#include "support/platform.hpp"
#include "support/workers.hpp"

namespace mixel::io {
namespace {

/// Links are followed, but into no folder twice.
void add_files_under(const std::filesystem::path& folder, std::set<std::filesystem::path>& entered,
                     std::vector<std::filesystem::path>& files, const CancelToken& cancel) {
  namespace fs = std::filesystem;
  const bool is_top = entered.empty();
  std::error_code error;
  const fs::path real = canonical(folder, error);
  // A link upwards would bring in the neighbours.
  const auto lies_in_it = [&](const fs::path& inner) {
    return std::ranges::mismatch(real, inner).in1 == real.end();
  };
  if (const auto next = entered.lower_bound(real); next != entered.end() && lies_in_it(*next)) return;
  entered.insert(real);
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    cancel.throw_if_cancelled();
    std::error_code ignored;
    if (entry->is_directory(ignored)) add_files_under(entry->path(), entered, files, cancel);
    if (entry->is_regular_file(ignored)) files.push_back(entry->path());
  }
  if (error && (is_top || error != std::errc::permission_denied))
    throw InputError("cannot_read", error.message());
}

/// Nothing if the file is unreadable, and no frames if it is no DICOM image.
std::optional<std::vector<protocol::Frame>> frames_in(const std::filesystem::path& file, ItkClient& itk) {
  if (!looks_like_dicom(file))
    return std::ifstream(file) ? std::optional(std::vector<protocol::Frame>()) : std::nullopt;
  try {
    return itk.list_frames(file);
  } catch (const DamagedFile&) {
    return std::nullopt;
  }
}

Stack stack_of(const std::vector<StackSorter::Member>& members, const std::vector<Slice>& all) {
  std::vector<Slice> slices;
  for (const StackSorter::Member& member : members)
    slices.emplace_back(all[member.frame]).depth = member.depth;
  // Of copies, a whole one comes first.
  std::ranges::stable_sort(slices, {},
                           [](const Slice& slice) { return std::pair(slice.depth, !slice.whole); });
  Stack stack;
  for (const Slice& slice : slices) {
    if (stack.places.empty() || slice.depth - stack.places.back().front().depth > same_place) {
      stack.places.emplace_back();
    }
    stack.places.back().push_back(slice);
  }
  return stack;
}

/// Whoever reads a series must see the files that could have been slices of it.
void add_doubtful_files(std::vector<Series>& list, const std::vector<std::filesystem::path>& unreadable,
                        const std::multimap<std::uint64_t, std::string>& unplaced_by_study) {
  std::multimap<std::filesystem::path, std::string> by_folder;
  for (const auto& file : unreadable) by_folder.emplace(file.parent_path(), support::text_of(file));
  for (Series& series : list) {
    std::set<std::filesystem::path> folders;
    for (const std::string& file : series.files) folders.insert(support::path_of(file).parent_path());
    std::set<std::string> files(series.files.begin(), series.files.end());
    for (const auto& folder : folders) {
      for (auto [file, end] = by_folder.equal_range(folder); file != end; ++file) files.insert(file->second);
    }
    for (auto [file, end] = unplaced_by_study.equal_range(series.study); file != end; ++file) {
      if (folders.contains(support::path_of(file->second).parent_path())) files.insert(file->second);
    }
    series.files.assign(files.begin(), files.end());
  }
}

}  // namespace

bool looks_like_dicom(const std::filesystem::path& file) {
  std::array<char, 132> bytes{};
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), bytes.size())) return false;
  // Old files have no preamble, and begin with an early element of group 2 or 8.
  const bool bare = (bytes[0] == 2 || bytes[0] == 8) && bytes[1] == 0 && bytes[3] == 0;
  return bare || std::string_view(&bytes[128], 4) == "DICM";
}

std::vector<std::string> files_under(const std::filesystem::path& path, const CancelToken& cancel) {
  if (std::error_code ignored; is_regular_file(path, ignored)) return {support::text_of(path)};
  std::set<std::filesystem::path> entered;
  std::vector<std::filesystem::path> files;
  add_files_under(path, entered, files, cancel);
  std::vector<std::string> names(files.size());
  std::ranges::transform(files, names.begin(), [](const auto& file) { return support::text_of(file); });
  std::ranges::sort(names);
  return names;
}

DicomScan scan_dicom(const std::vector<std::string>& files, ItkClient& itk, const CancelToken& cancel) {
  DicomScan scan;
  StackSorter sorter;
  std::vector<Slice> slices;
  for (std::size_t i = 0; i < files.size(); ++i) {
    cancel.throw_if_cancelled();
    const std::filesystem::path file = support::path_of(files[i]);
    const auto frames = frames_in(file, itk);
    if (!frames) scan.unreadable.push_back(file);
    if (!frames || !looks_like_dicom(file)) continue;
    for (const protocol::Frame& frame : *frames) {
      (frame.placed ? slices : scan.unplaced).push_back({frame, scan.files.size()});
      if (frame.placed) sorter.add(frame, i);
    }
    scan.files.push_back(file);
  }
  StackSorter::Sorted sorted = std::move(sorter).finish(files);
  scan.series = std::move(sorted.series);
  for (const auto& members : sorted.members) scan.stacks.push_back(stack_of(members, slices));
  return scan;
}

SeriesSurvey survey_series(const std::vector<std::string>& files, unsigned threads,
                           const CancelToken& cancel) {
  // A reader is slow to start, and takes about as long as this many files.
  constexpr std::size_t files_for_a_reader = 256;
  const std::size_t readers = std::min<std::size_t>(threads > 0 ? threads : support::usable_cores(),
                                                    files.size() / files_for_a_reader + 1);
  std::vector<std::unique_ptr<ItkClient>> clients(readers);
  for (auto& client : clients) client = std::make_unique<ItkClient>(cancel);

  SeriesSurvey survey;
  StackSorter sorter;
  std::multimap<std::uint64_t, std::string> unplaced;
  for (std::size_t start = 0; start < files.size(); start += readers * files_for_a_reader) {
    std::vector<std::optional<std::vector<protocol::Frame>>> found(
        std::min(readers * files_for_a_reader, files.size() - start));
    support::parallel_for(readers, readers, [&](std::size_t reader) {
      for (std::size_t i = reader; i < found.size(); i += readers) {
        cancel.throw_if_cancelled();
        found[i] = frames_in(support::path_of(files[start + i]), *clients[reader]);
      }
    });
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (!found[i]) survey.unreadable.push_back(support::path_of(files[start + i]));
      for (const protocol::Frame& frame : found[i].value_or(std::vector<protocol::Frame>())) {
        frame.placed ? sorter.add(frame, start + i)
                     : void(unplaced.emplace(frame.key.study, files[start + i]));
      }
    }
  }
  survey.series = std::move(sorter).finish(files).series;
  add_doubtful_files(survey.series, survey.unreadable, unplaced);
  return survey;
}

}  // namespace mixel::io
