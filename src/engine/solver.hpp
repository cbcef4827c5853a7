#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "compute/ferry.hpp"
#include "compute/kernel_variant.hpp"
#include "compute/workspace.hpp"
#include "device/session.hpp"
#include "engine/kernels.hpp"
#include "model/voxel_work.hpp"

namespace mixel::engine {

/// What the model's runs on one device share: built kernels, and buffers. For one run at a time.
class Solver {
 public:
  /// A null session stands for the reference. Without a variant, the kernels take the device's best.
  Solver(device::Session* session, std::optional<compute::KernelVariant> variant);

  /// Returns the variant that was built.
  compute::KernelVariant prepare(const ModelShape& shape);

  /// `brain` and `shape` must outlive it.
  std::unique_ptr<model::VoxelWork> work_on(const model::Brain& brain, const ModelShape& shape,
                                            bool keep_posteriors, const support::Workers& workers);

  void release_buffers();
  bool leaves_host_idle() const {
    return session_ != nullptr && session_->info().type != DeviceInfo::Type::cpu;
  }

 private:
  Kernels build_kernels(const ModelShape& shape);
  Kernels& kernels_for(const ModelShape& shape);

  device::Session* session_;
  bool variant_is_given_;
  compute::KernelVariant variant_;
  std::optional<compute::KernelVariant> tuned_;
  /// By the defines that they were built with.
  std::map<std::map<std::string, std::string>, Kernels> kernels_;
  std::optional<compute::Workspace> workspace_;
  compute::Ferry ferry_;
};

}  // namespace mixel::engine
