#pragma once

#include <functional>
#include <future>

#include "mixel/engine.hpp"

namespace mixel::cli {

/// Opens an engine and builds its kernels in the background, while the caller reads files. It may be
/// abandoned at any time, without a wait, by a program that ends through run_and_exit().
class EngineOpening {
 public:
  EngineOpening(const EngineOptions& engine_options, const Options& options, std::size_t channels,
                bool with_priors);
  EngineOpening(const EngineOptions& engine_options, const PipelineOptions& options, std::size_t channels,
                bool with_priors);

  /// Waits for the engine; call it once. If that takes long, as on a machine's first run, it meanwhile
  /// throws the InputError that segmenting `input` would, or else calls `if_slow`.
  Engine get(const Input& input, const CancelToken& cancel, const std::function<void()>& if_slow = {});

  /// How long the opening took; known after get().
  const Span& stage() const { return stage_; }

 private:
  std::function<void(const Input&)> validate_;
  std::future<std::pair<Engine, Span>> opened_;
  Span stage_;
};

}  // namespace mixel::cli
