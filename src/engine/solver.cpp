#include "engine/solver.hpp"

#include <future>
#include <utility>

#include "compute/tuning_store.hpp"
#include "engine/device_work.hpp"
#include "model/reference.hpp"
#include "support/platform.hpp"

namespace mixel::engine {

Solver::Solver(device::Session* session, std::optional<compute::KernelVariant> variant)
    : session_(session), variant_is_given_(variant.has_value()) {
  if (session == nullptr) return;
  variant_ = variant.value_or(compute::default_variant(session->info()));
  if (!variant) tuned_ = compute::TuningStore(support::cache_folder(), session->info()).load();
  workspace_.emplace(*session);
  if (session->is_dedicated_gpu()) ferry_ = compute::Ferry(*session);
}

Kernels Solver::build_kernels(const ModelShape& shape) {
  if (variant_is_given_) return {*session_, shape, variant_};
  // Tuning tried one model; a larger one may need more registers than the tuned groups leave it.
  try {
    if (tuned_ && tuned_ != variant_) return {*session_, shape, *tuned_};
  } catch (const DeviceError&) {
    // The default follows.
  }
  return device::in_fitting_groups(variant_.group_size(), [&](std::size_t group_size) {
    return Kernels(*session_, shape, compute::narrowed(variant_, group_size));
  });
}

Kernels& Solver::kernels_for(const ModelShape& shape) {
  auto defines = program_source(shape, variant_).defines;
  if (const auto built = kernels_.find(defines); built != kernels_.end()) return built->second;
  // The simulator crashes if two threads call it.
  const auto when = session_->info().platform == "Oclgrind" ? std::launch::deferred : std::launch::async;
  auto gemm = std::async(when, [this] { session_->warm_up_gemm(/*a_transposed=*/true); });
  Kernels kernels = build_kernels(shape);
  gemm.get();
  return kernels_.emplace(std::move(defines), std::move(kernels)).first->second;
}

compute::KernelVariant Solver::prepare(const ModelShape& shape) {
  return session_ != nullptr ? kernels_for(shape).variant : variant_;
}

std::unique_ptr<model::VoxelWork> Solver::work_on(const model::Brain& brain, const ModelShape& shape,
                                                  bool keep_posteriors, const support::Workers& workers) {
  if (session_ == nullptr) return model::reference_work(brain, shape.model, keep_posteriors, workers.cancel);
  return std::make_unique<DeviceWork>(*session_, *workspace_, ferry_, kernels_for(shape), brain,
                                      keep_posteriors, workers);
}

void Solver::release_buffers() {
  if (workspace_) workspace_->release();
}

}  // namespace mixel::engine
