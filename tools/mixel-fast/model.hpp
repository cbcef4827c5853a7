#pragma once

#include "common/arguments.hpp"
#include "inputs.hpp"
#include "mixel/engine.hpp"

// FAST's options in terms of mixel's model. docs/mixel-fast.md has the table.
namespace mixel::fast {

struct Model {
  Options options;
  /// How many the outputs have, which may be fewer than are fitted.
  int classes = 0;
  /// Multiplies the MRF weight that follows from the noise.
  double smoothing_factor = 1;
};

/// Prints a warning for each option that has no effect, and throws InputError.
Model read_model(const cli::Arguments& arguments, const Inputs& inputs);

/// The result has its classes in FAST's order.
Result segment(Engine& engine, const Input& input, const Model& model, const Control& control);

}  // namespace mixel::fast
