#include "history.hpp"

#include <algorithm>
#include <utility>

#include "mixel/corrections.hpp"

namespace mixel::view {

void History::apply(const Edits& edits) {
  for (const auto [voxel, code] : edits) {
    if (code != (codes_ ? (*codes_)[voxel] : uncorrected))
      open_step_.push_back({voxel, std::exchange(writable()[voxel], code)});
  }
}

bool History::end_step() {
  if (open_step_.empty()) return false;
  if (saved_at_ > done_) saved_at_.reset();
  steps_.resize(done_++);
  steps_.push_back(std::exchange(open_step_, {}));
  return true;
}

void History::undo() {
  end_step();
  if (can_undo()) exchange(steps_[--done_]);
}

void History::redo() {
  end_step();
  if (can_redo()) exchange(steps_[done_++]);
}

Corrections History::snapshot() {
  unshared_.reset();
  return codes_;
}

Labels& History::writable() {
  if (!unshared_) {
    unshared_ = codes_ ? std::make_shared<Labels>(*codes_) : std::make_shared<Labels>(voxels_);
    codes_ = unshared_;
  }
  return *unshared_;
}

void History::exchange(Edits& step) {
  // A step may change one voxel twice, so its inverse runs backwards.
  std::ranges::reverse(step);
  Labels& codes = writable();
  for (VoxelEdit& edit : step) std::swap(codes[edit.voxel], edit.code);
}

}  // namespace mixel::view
