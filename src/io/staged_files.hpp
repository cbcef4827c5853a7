#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "io/leftovers.hpp"
#include "io/output_stream.hpp"

namespace mixel::io {

/// Files that are written under temporary names and renamed together. It knows nothing of their content.
class StagedFiles {
 public:
  /// Gives all of a file's bytes to the function that it is called with.
  using Producer = std::function<void(const std::function<void(Bytes)>&)>;

  StagedFiles(const std::vector<std::filesystem::path>& files, bool overwrite);
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;
  ~StagedFiles() { discard(); }

  void write(const std::filesystem::path& file, const Producer& produce);
  /// commit() then only removes an earlier file of that name.
  void leave_out(const std::filesystem::path& file);
  /// Adds a file that commit() only removes.
  void remove(const std::filesystem::path& file);
  void commit();

 private:
  struct Entry {
    std::filesystem::path final;
    std::filesystem::path temporary;
    /// Holds the earlier file while commit() may still have to put it back.
    std::filesystem::path backup;
    bool written = false;
    bool left_out = false;
    bool backed_up = false;
    bool installed = false;
  };

  Entry new_entry(const std::filesystem::path& file) const;
  Entry& entry_of(const std::filesystem::path& file);
  std::ofstream create(const Entry& entry);
  void make_folder(const std::filesystem::path& folder);
  void claim(const std::filesystem::path& folder);
  void install(Entry& entry) const;
  void sync_folders() const;
  void roll_back();
  void discard() noexcept;

  std::vector<Entry> entries_;
  bool overwrite_;
  std::string tag_ = new_hidden_tag();
  std::mutex folders_mutex_;
  std::vector<std::filesystem::path> made_folders_;
  std::map<std::filesystem::path, Claim> claims_;
};

}  // namespace mixel::io
