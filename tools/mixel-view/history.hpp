#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "segmenter.hpp"

namespace mixel::view {

/// A voxel's offset, and the correction that it is to have.
struct VoxelEdit {
  std::size_t voxel = 0;
  std::uint8_t code = 0;
};
using Edits = std::vector<VoxelEdit>;

/// The user's corrections, with the steps that undo and redo them.
class History {
 public:
  /// Starts from corrections that are saved, or from none.
  History(Corrections saved = nullptr, std::size_t voxels = 0) : voxels_(voxels), codes_(std::move(saved)) {}

  /// Adds to the step in progress.
  void apply(const Edits& edits);
  /// Ends that step, and tells whether it changed anything.
  bool end_step();

  bool can_undo() const { return done_ > 0; }
  bool can_redo() const { return done_ < steps_.size(); }
  void undo();
  void redo();

  /// Later edits may change these voxels, so they are for the GUI thread alone.
  const Corrections& current() const { return codes_; }
  /// These voxels never change.
  Corrections snapshot();

  bool is_saved() const { return open_step_.empty() && saved_at_ == done_; }
  void mark_saved() { saved_at_ = done_; }

 private:
  Labels& writable();
  /// Applies a step and turns it into its own inverse.
  void exchange(Edits& step);

  std::size_t voxels_;
  Corrections codes_;
  /// The same voxels as `codes_`, or null while a snapshot shares those.
  std::shared_ptr<Labels> unshared_;
  /// The codes that its voxels had before.
  Edits open_step_;
  std::vector<Edits> steps_;
  std::size_t done_ = 0;
  /// Unset once no undoing or redoing leads to the saved state.
  std::optional<std::size_t> saved_at_ = 0;
};

}  // namespace mixel::view
