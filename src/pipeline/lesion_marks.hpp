#pragma once

#include <cstdint>
#include <vector>

#include "model/layout.hpp"
#include "model/packed.hpp"
#include "support/workers.hpp"

namespace mixel::pipeline {

/// Voxels of the mask, by their index in its box.
struct LesionMarks {
  /// Nothing but a lesion is possible here.
  std::vector<std::size_t> lesions;
  /// White matter that touches a lesion or is not quite normal. It is no cortex, however it looks.
  std::vector<std::size_t> doubtful;
};

/// Those voxels of the mask that are above 0.5 in `given`.
LesionMarks given_lesions(const ImageView& given, const model::Layout& layout,
                          const support::Workers& workers);

/// Lets the model find lesions there and nowhere else.
void impose(const LesionMarks& marks, const model::Layout& layout, const model::Packed<std::uint8_t>& priors,
            const support::Workers& workers);

}  // namespace mixel::pipeline
