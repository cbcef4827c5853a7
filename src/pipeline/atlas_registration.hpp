#pragma once

#include <memory>

#include "pipeline/context.hpp"
#include "registration/deformation.hpp"
#include "stages/find.hpp"

namespace mixel::pipeline {

/// Registers the atlas's template to one subject, from coarse to fine.
class AtlasRegistration {
 public:
  /// Nothing is known beyond `field_of_view`. Both arguments must outlive it.
  AtlasRegistration(const Grid& field_of_view, const Context& context);

  /// An affine and then displacements at 6 mm, to the tissues as the network sees them. They have no
  /// contrast, no bias field and no lesions.
  void fit_coarsely(const stages::Sighting& sighting);
  /// Displacements at 3 mm, to an image on the scale of Atlas::tissues.
  void fit_folds(const image::Volume& appearance);
  /// Displacements at 1.5 mm around the deep structures, to the same image.
  void fit_deep(const image::Volume& appearance);

  const std::shared_ptr<registration::Deformation>& deformation() const { return deformation_; }

 private:
  image::Volume on_lattice_of(const image::Volume& tissues, const image::Volume& brain) const;
  void refine(const image::Volume& brain, const image::Volume& tissues, registration::Extent extent,
              int rounds);

  const Grid& field_of_view_;
  const Context& context_;
  const AtlasViews& views_;
  std::shared_ptr<registration::Deformation> deformation_ = std::make_shared<registration::Deformation>();
};

/// The part of the skull's cavity that lies beyond an image's field of view, as the registered atlas has it.
double cavity_beyond_view_ml(const Grid& view, const Atlas& atlas,
                             const registration::Deformation& deformation);

}  // namespace mixel::pipeline
