#include "io/leftovers.hpp"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <string_view>
#include <vector>

#include "io/text.hpp"
#include "support/path_text.hpp"

// Hidden files are named TAG0.tmp, TAG0.old and TAG.lock. A tag is ".mixel-", digits for the machine, an "x",
// random digits and "-".
namespace mixel::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view hidden_start = ".mixel-";

/// Another machine's locks may not show here, so its files are judged by their age.
constexpr std::chrono::hours abandoned_after{24};

std::string machine_tag() {
  return text(hidden_start, std::hex,
              static_cast<std::uint32_t>(std::hash<std::string>()(support::host_name())), 'x');
}

fs::path lock_file(const fs::path& folder, const std::string& tag) { return folder / (tag + ".lock"); }

fs::path created(fs::path file) {
  std::ofstream(file).close();
  return file;
}

/// Empty unless the name is that of a hidden file.
std::string tag_of(const fs::path& file) {
  const std::string name = support::text_of(file.filename());
  if (!name.starts_with(hidden_start)) return {};
  const std::size_t dash = name.find_first_not_of("0123456789abcdefx", hidden_start.size());
  const std::size_t dot = name.find_first_not_of("0123456789", dash + 1);
  if (dash == std::string::npos || name[dash] != '-' || dot == std::string::npos) return {};
  const std::string suffix = name.substr(dot);
  return suffix == ".tmp" || suffix == ".old" || suffix == ".lock" ? name.substr(0, dash + 1) : "";
}

bool is_old(const fs::path& file) {
  std::error_code error;
  const auto written = last_write_time(file, error);
  return !error && written < fs::file_time_type::clock::now() - abandoned_after;
}

bool is_first_visit(const fs::path& folder) {
  static std::mutex mutex;
  static std::set<fs::path> visited;
  std::error_code ignored;
  const std::scoped_lock lock(mutex);
  return visited.insert(absolute(folder, ignored)).second;
}

}  // namespace

std::string new_hidden_tag() {
  std::random_device random;
  return text(machine_tag(), std::hex, random(), random(), '-');
}

Claim::Claim(const fs::path& folder, const std::string& tag)
    : file_(lock_file(folder, tag)), lock_(created(file_)) {
  // A lock file that is not held would tell others that the writer has gone.
  if (std::error_code ignored; !lock_.held()) fs::remove(file_, ignored);
}

Claim::~Claim() {
  // NFS keeps an open file under another name, and so its folder.
  lock_.release();
  std::error_code ignored;
  fs::remove(file_, ignored);
}

void sweep_leftovers(const fs::path& folder) {
  if (!is_first_visit(folder / ".")) return;
  std::map<std::string, std::vector<fs::path>> files_by_tag;
  std::error_code error;
  for (fs::directory_iterator entry(folder.empty() ? fs::path(".") : folder, error);
       !error && entry != fs::end(entry); entry.increment(error)) {
    if (const std::string tag = tag_of(entry->path()); !tag.empty())
      files_by_tag[tag].push_back(entry->path());
  }
  for (const auto& [tag, files] : files_by_tag) {
    // A lock file alone may be one that its writer is about to take.
    const bool unclaimed = files.size() > 1 && tag.starts_with(machine_tag()) &&
                           support::FileLock(lock_file(folder, tag)).held();
    if (!unclaimed && !std::ranges::all_of(files, is_old)) continue;
    for (const fs::path& file : files) fs::remove(file, error);
  }
}

}  // namespace mixel::io
