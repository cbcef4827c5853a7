#pragma once

#include <functional>
#include <memory>
#include <string>

#include "mixel/export.hpp"
#include "mixel/image.hpp"

namespace mixel {

class Atlas;

/// An atlas's parts, by the names that docs/anatomy.md gives them, without their suffixes.
struct AtlasParts {
  std::function<std::string(const std::string& name)> table;
  /// The voxels need last only until the next call.
  std::function<ImageView(const std::string& name)> map;
};

/// For PipelineOptions::atlas. Throws InputError for a part that cannot be used.
MIXEL_API std::shared_ptr<const Atlas> make_atlas(const AtlasParts& parts);

/// The standard space that an atlas states, such as "MNI152NLin2009cSym". Null is the built-in atlas.
MIXEL_API std::string atlas_space(const Atlas* atlas);

}  // namespace mixel
