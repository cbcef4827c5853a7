#include "io/staged_files.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <set>
#include <system_error>

#include "io/text.hpp"

namespace mixel::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const fs::path& file, const std::string& cause) {
  throw OutputError("cannot_write", text("cannot write ", in_quotes(file), ": ", cause));
}

[[noreturn]] void cannot_write(const fs::path& file, const std::error_code& error) {
  const bool full = error == std::errc::no_space_on_device || error == std::errc::file_too_large;
  cannot_write(file, error.message() + (full ? ". Free some space, or choose another folder"
                                             : ". Choose a place that you can write to"));
}

std::error_code last_error() { return {errno, std::generic_category()}; }

/// Whether a file has this name already. Throws if what has it is not ours to replace, such as a device.
bool is_taken(const fs::path& file) {
  std::error_code error;
  const fs::file_status own = fs::symlink_status(file, error);
  if (own.type() == fs::file_type::not_found) return false;
  if (error) cannot_write(file, error);
  const fs::file_status target = fs::status(file, error);
  if (exists(target) && !is_regular_file(target)) {
    cannot_write(file, "a folder or a device has that name. Choose another");
  }
  return true;
}

}  // namespace

StagedFiles::StagedFiles(const std::vector<fs::path>& files, bool overwrite) : overwrite_(overwrite) {
  for (const fs::path& file : files) entries_.push_back(new_entry(file));
  try {
    // A trial file finds a read-only or full folder. It goes at once, so a kill during the work leaves
    // nothing.
    std::vector<fs::path> tried;
    for (const Entry& entry : entries_) {
      if (std::ranges::count(tried, entry.final.parent_path()) == 0) {
        tried.push_back(entry.final.parent_path());
        sweep_leftovers(tried.back());
        if (!create(entry).put('\n').flush()) cannot_write(entry.final, last_error());
        std::error_code ignored;
        fs::remove(entry.temporary, ignored);
      }
      is_taken(entry.final);  // A name that is too long shows only once its folder exists.
    }
  } catch (...) {
    discard();
    throw;
  }
}

StagedFiles::Entry StagedFiles::new_entry(const fs::path& file) const {
  if (!file.has_filename())
    throw InputError("bad_output_name", text("the output ", in_quotes(file), " has no file name"));
  if (std::ranges::any_of(entries_, [&](const Entry& other) {
        return other.final.lexically_normal() == file.lexically_normal();
      })) {
    throw InputError("bad_output_name", text("two outputs are both named ", in_quotes(file)));
  }
  if (is_taken(file) && !overwrite_) {
    throw InputError("output_exists", text(in_quotes(file), " already exists."));
  }
  const fs::path hidden = file.parent_path() / text(tag_, entries_.size());
  return {file, fs::path(hidden) += ".tmp", fs::path(hidden) += ".old"};
}

void StagedFiles::make_folder(const fs::path& folder) {
  std::error_code error;
  if (!folder.has_relative_path() || is_directory(folder, error)) return;
  make_folder(folder.parent_path());
  if (create_directory(folder, error)) made_folders_.push_back(folder);
  if (error == std::errc::file_exists) error = std::make_error_code(std::errc::not_a_directory);
  if (error) cannot_write(folder, error);
}

std::ofstream StagedFiles::create(const Entry& entry) {
  // Another set that made the same folder takes it away again if it fails while the folder is empty.
  for (int attempt = 1;; ++attempt) {
    {
      const std::scoped_lock lock(folders_mutex_);
      make_folder(entry.final.parent_path());
    }
    std::ofstream file(entry.temporary, std::ios::binary);
    if (file) return file;
    if (errno != ENOENT || attempt == 3) cannot_write(entry.final, last_error());
  }
}

void StagedFiles::claim(const fs::path& folder) {
  const std::scoped_lock lock(folders_mutex_);
  make_folder(folder);
  claims_.try_emplace(folder, folder, tag_);
}

StagedFiles::Entry& StagedFiles::entry_of(const fs::path& file) {
  const auto entry = std::ranges::find(entries_, file, &Entry::final);
  if (entry == entries_.end())
    cannot_write(file, "it is not one of the set's files, or the set is committed");
  return *entry;
}

void StagedFiles::leave_out(const fs::path& file) { entry_of(file).left_out = true; }

void StagedFiles::remove(const fs::path& file) {
  // Removals come first, so that whoever finds the set's last file finds none of these beside it.
  entries_.insert(entries_.begin(), new_entry(file))->left_out = true;
}

void StagedFiles::write(const fs::path& file, const Producer& produce) {
  Entry& entry = entry_of(file);
  entry.written = entry.left_out = false;
  claim(file.parent_path());
  std::ofstream out = create(entry);
  // errno belongs to the thread whose write failed first, so later writes repeat its cause.
  std::error_code failure;
  produce([&](Bytes bytes) {
    if (!failure && !out.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes))) {
      failure = out.bad() && errno == 0 ? std::make_error_code(std::errc::io_error) : last_error();
    }
    if (failure) cannot_write(file, failure);
  });
  out.close();
  if (!out) cannot_write(file, last_error());
  support::start_sync_to_disk(entry.temporary);
  entry.written = true;
}

void StagedFiles::install(Entry& entry) const {
  std::error_code error;
  if (is_taken(entry.final)) {
    if (!overwrite_) cannot_write(entry.final, "another program has made it in the meantime");
    // With a second link, the name never stands empty. Not every file system has links.
    create_hard_link(entry.final, entry.backup, error);
    if (error) rename(entry.final, entry.backup, error);
    if (error) cannot_write(entry.final, error);
    entry.backed_up = true;
  }
  if (entry.left_out) {
    fs::remove(entry.final, error);
  } else {
    rename(entry.temporary, entry.final, error);
  }
  if (error) cannot_write(entry.final, error);
  entry.installed = true;
}

void StagedFiles::sync_folders() const {
  std::set<fs::path> changed;
  for (const Entry& entry : entries_) changed.insert(entry.final.parent_path());
  for (const fs::path& folder : made_folders_) changed.insert(folder.parent_path());
  for (const fs::path& folder : changed) {
    if (const std::error_code error = support::sync_to_disk(folder / ".")) cannot_write(folder, error);
  }
}

void StagedFiles::roll_back() {
  for (Entry& entry : entries_) {
    std::error_code error;
    if (entry.backed_up) {
      rename(entry.backup, entry.final, error);
      if (!error) fs::remove(entry.backup, error);  // Renaming a link onto its twin leaves both.
    } else if (entry.installed) {
      fs::remove(entry.final, error);
    }
    entry.written = entry.backed_up = entry.installed = false;
  }
}

void StagedFiles::commit() {
  for (const Entry& entry : entries_) {
    if (!entry.written && !entry.left_out) cannot_write(entry.final, "its content was not written in full");
    if (entry.left_out) continue;
    if (const std::error_code error = support::sync_to_disk(entry.temporary))
      cannot_write(entry.final, error);
  }
  try {
    for (Entry& entry : entries_) install(entry);
    sync_folders();
  } catch (...) {
    roll_back();
    throw;
  }
  for (const Entry& entry : entries_) {
    std::error_code ignored;
    if (entry.backed_up) fs::remove(entry.backup, ignored);
    if (entry.left_out) fs::remove(entry.temporary, ignored);
  }
  entries_.clear();
  claims_.clear();
  made_folders_.clear();
}

void StagedFiles::discard() noexcept {
  std::error_code ignored;
  for (const Entry& entry : entries_) fs::remove(entry.temporary, ignored);
  claims_.clear();
  // Only an empty folder goes.
  for (; !made_folders_.empty(); made_folders_.pop_back()) fs::remove(made_folders_.back(), ignored);
}

}  // namespace mixel::io
