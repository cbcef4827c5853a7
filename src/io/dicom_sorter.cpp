#include "io/dicom_sorter.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <tuple>

#include "io/dicom_kind.hpp"
#include "io/lps.hpp"
#include "io/text.hpp"
#include "support/checksum.hpp"
#include "support/path_text.hpp"

namespace mixel::io {
namespace {

using Group = StackSorter::Group;
using Member = StackSorter::Member;

bool same_plane(const protocol::Frame& a, const protocol::Frame& b) {
  const auto near = [](const auto& x, const auto& y) { return vector_of(x).isApprox(vector_of(y), 1e-3); };
  return near(a.across, b.across) && near(a.down, b.down);
}

/// Of members that are sorted by depth.
std::vector<std::span<const Member>> places_of(const std::vector<Member>& members) {
  std::vector<std::span<const Member>> places;
  for (auto start = members.begin(); start != members.end();) {
    const auto end = std::find_if(start, members.end(),
                                  [&](const Member& next) { return next.depth - start->depth > same_place; });
    places.emplace_back(start, end);
    start = end;
  }
  return places;
}

/// Slabs that continue each other are one volume, whatever their Stack IDs.
bool is_one_volume(const std::vector<Member>& members) {
  const auto places = places_of(members);
  const double step = (members.back().depth - members.front().depth) / std::max<double>(1, places.size() - 1);
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Member& first = places[i].front();
    if (std::abs(first.depth - members.front().depth - step * i) > 0.15 * step + same_place) return false;
    if (std::ranges::count(places[i], first.stack_id, &Member::stack_id) != std::ssize(places[i]))
      return false;
  }
  return true;
}

/// A stack's first frame gets the Stack ID that it was split off by, or else 0.
void add_stacks(Group plane, std::vector<Group>& stacks) {
  std::ranges::stable_sort(plane.members, {}, &Member::depth);
  std::map<std::int32_t, std::vector<Member>> by_id;
  for (const Member& member : plane.members) by_id[member.stack_id].push_back(member);
  // Some writers give each slice an ID of its own.
  if (by_id.size() == 1 || by_id.size() == plane.members.size() || is_one_volume(plane.members))
    by_id = {{0, std::move(plane.members)}};
  for (auto& [id, members] : by_id) {
    plane.first.stack_id = id;
    stacks.push_back({plane.first, std::move(members)});
  }
}

/// What tells a stack from the others of its series.
std::string distinction(const protocol::Frame& frame, std::span<const Group> siblings) {
  const protocol::StackKey& key = frame.key;
  const auto differs = [&](auto protocol::StackKey::*member) {
    return std::ranges::any_of(siblings,
                               [&](const Group& other) { return other.first.key.*member != key.*member; });
  };
  using Key = protocol::StackKey;
  const bool echo = differs(&Key::echo_number) || differs(&Key::echo_microseconds);
  std::string words;
  if (echo && key.echo_number > 0) words += text(", echo ", key.echo_number);
  if (echo) words += text(", TE ", key.echo_microseconds / 1000.0, " ms");
  if (differs(&Key::inversion_milliseconds)) words += text(", TI ", key.inversion_milliseconds, " ms");
  if (frame.stack_id != 0) words += text(", stack ", frame.stack_id);
  if (differs(&Key::image_type)) {
    words += text(", ", key.image_type.data());
  } else if (differs(&Key::component)) {
    words += text(", ", component_name(key.component));
  }
  std::ranges::replace(words, '\\', ' ');
  return words.substr(0, words.find_last_not_of(' ') + 1);
}

/// It must come out the same when only the stack's own files are read.
std::uint64_t stack_checksum(const Group& stack) {
  const protocol::Frame& frame = stack.first;
  const protocol::StackKey& key = frame.key;
  std::string facts =
      text(key.series_uid.data(), ' ', key.image_type.data(), ' ', key.study, ' ', key.patient);
  for (const int number :
       {key.series_number, key.echo_number, key.echo_microseconds, key.inversion_milliseconds,
        static_cast<int>(key.component), key.columns, key.rows, stack.members.front().stack_id}) {
    facts += text(' ', number);
  }
  for (const auto& step : {frame.across, frame.down}) {
    for (const double mm : step) facts += text(' ', std::llround(std::fmod(mm, 1e9) * 1e4));
  }
  return support::Checksum().add(facts.data(), facts.size()).value();
}

void add_files(Series& series, const std::vector<Member>& members, const std::vector<std::string>& files) {
  std::set<std::size_t> used;
  std::map<std::filesystem::path, std::size_t> places_in;
  const auto places = places_of(members);
  for (const auto& place : places) {
    std::set<std::filesystem::path> folders;
    for (const Member& member : place) {
      used.insert(member.file);
      folders.insert(support::path_of(files[member.file]).parent_path());
    }
    for (const auto& folder : folders) ++places_in[folder];
  }
  for (const std::size_t file : used) series.files.push_back(files[file]);
  for (const auto& [folder, count] : places_in) {
    if (count == places.size()) series.whole_in.push_back(folder);
  }
}

Series describe_stack(const Group& stack, std::span<const Group> siblings) {
  const protocol::Frame& frame = stack.first;
  const protocol::StackKey& key = frame.key;
  const auto places = places_of(stack.members);
  const double depth = stack.members.back().depth - stack.members.front().depth;
  StackShape shape{.places = places.size(), .spacing_mm = depth / std::max<double>(1, places.size() - 1)};
  for (const auto& place : places) {
    std::set<std::pair<std::int32_t, std::uint32_t>> pictures;
    for (const Member& member : place) pictures.emplace(member.instance_number, member.index_in_file);
    shape.pictures += pictures.size();
  }
  for (auto other = siblings.begin(); other != siblings.end(); ++other) {
    const auto is_alike = [&](const Group& earlier) { return same_plane(earlier.first, other->first); };
    shape.planes += std::none_of(siblings.begin(), other, is_alike) ? 1 : 0;
  }
  const std::string name = frame.description.data();
  Series series{
      .number = key.series_number,
      .description = (name.empty() ? "no description" : name) + distinction(frame, siblings),
      .size = {static_cast<std::size_t>(key.columns), static_cast<std::size_t>(key.rows), places.size()},
      .stack = stack_checksum(stack),
      .study = key.study,
      .patient = key.patient,
      .day = frame.has_day ? std::optional(frame.day) : std::nullopt};
  describe_kind(series, frame, shape);
  return series;
}

}  // namespace

void StackSorter::add(const protocol::Frame& frame, std::size_t file) {
  auto& planes = planes_by_key_[frame.key];
  const auto known =
      std::ranges::find_if(planes, [&](const Group& plane) { return same_plane(plane.first, frame); });
  Group& plane = known != planes.end() ? *known : planes.emplace_back(Group{frame});
  const image::Vector normal = vector_of(plane.first.across).cross(vector_of(plane.first.down));
  plane.members.push_back({frames_++, file, vector_of(frame.position).dot(normal) / normal.norm(),
                           frame.instance_number, frame.index_in_file, frame.stack_id});
}

StackSorter::Sorted StackSorter::finish(const std::vector<std::string>& files) && {
  std::vector<Group> stacks;
  for (auto& [key, planes] : planes_by_key_) {
    // The order must not depend on the files' names.
    std::ranges::stable_sort(planes, {}, [](const Group& plane) {
      return std::ranges::min_element(plane.members, {}, &Member::instance_number)->instance_number;
    });
    for (Group& plane : planes) add_stacks(std::move(plane), stacks);
  }
  const auto series_of = [](const Group& stack) {
    const protocol::StackKey& key = stack.first.key;
    return std::tie(key.series_number, key.series_uid, key.patient, key.study);
  };
  Sorted sorted;
  for (const Group& stack : stacks) {
    const std::span<const Group> siblings(std::ranges::lower_bound(stacks, series_of(stack), {}, series_of),
                                          std::ranges::upper_bound(stacks, series_of(stack), {}, series_of));
    Series& series = sorted.series.emplace_back(describe_stack(stack, siblings));
    series.index = sorted.series.size();
    add_files(series, stack.members, files);
  }
  for (Group& stack : stacks) sorted.members.push_back(std::move(stack.members));
  return sorted;
}

}  // namespace mixel::io
