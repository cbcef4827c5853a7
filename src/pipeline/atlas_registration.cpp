#include "pipeline/atlas_registration.hpp"

#include "pipeline/lattices.hpp"
#include "registration/affine_fit.hpp"

namespace mixel::pipeline {
namespace {

using registration::Extent;

/// Twice as many gain less than 0.001 in Dice.
constexpr int affine_steps = 5;
constexpr int rounds_at_6_mm = 15;
constexpr int rounds_at_3_mm = 15;
constexpr int deep_rounds = 16;

/// Each class on the scale of Atlas::tissues, about as the template shows it.
stages::ClassWeights template_shades() {
  using namespace network;
  stages::ClassWeights shades{};
  for (const Class grey : {cortex, cerebellar_cortex, hippocampus, amygdala, accumbens}) shades[grey] = 1.05F;
  for (const Class white : {white_matter, lesion}) shades[white] = 2;
  for (const Class pale : {pallidum, ventral_dc, stem, cerebellar_white_matter}) shades[pale] = 1.8F;
  shades[thalamus] = shades[putamen] = shades[mass] = 1.45F;
  shades[caudate] = 1.2F;
  return shades;
}

}  // namespace

AtlasRegistration::AtlasRegistration(const Grid& field_of_view, const Context& context)
    : field_of_view_(field_of_view), context_(context), views_(context.views.get()) {}

void AtlasRegistration::fit_coarsely(const stages::Sighting& sighting) {
  const image::Volume tissues = stages::weighted_map(sighting.labelling, template_shades(), context_.workers);
  const image::Volume coarse = shrunk_for(views_.tissues_at_6_mm.grid, tissues, context_.workers);
  *deformation_ = registration::Deformation(sighting.pose.to_subject);
  const image::Volume posed = on_lattice_of(views_.tissues_at_6_mm, coarse);
  const registration::AffineFitter fitter(*context_.registration, views_.tissue_points, posed);
  *deformation_ = registration::Deformation(
      sighting.pose.to_subject *
      fitter.fit(image::Affine::Identity(), registration::Freedom::affine, affine_steps).to_volume);
  refine(coarse, views_.tissues_at_6_mm, Extent::whole, rounds_at_6_mm);
}

void AtlasRegistration::fit_folds(const image::Volume& appearance) {
  refine(appearance, views_.tissues_at_3_mm, Extent::whole, rounds_at_3_mm);
}

void AtlasRegistration::fit_deep(const image::Volume& appearance) {
  refine(appearance, views_.deep_tissues, Extent::part, deep_rounds);
}

image::Volume AtlasRegistration::on_lattice_of(const image::Volume& tissues,
                                               const image::Volume& brain) const {
  return subject_on(tissues.grid, brain, field_of_view_, deformation_->affine_to_subject(), context_.workers);
}

void AtlasRegistration::refine(const image::Volume& brain, const image::Volume& tissues, Extent extent,
                               int rounds) {
  deformation_->refine(*context_.registration, {on_lattice_of(tissues, brain), tissues}, extent, rounds);
}

double cavity_beyond_view_ml(const Grid& view, const Atlas& atlas,
                             const registration::Deformation& deformation) {
  const image::Affine& to_subject = deformation.affine_to_subject();
  const image::Affine to_voxel = image::voxel_to_world(view).inverse() * to_subject;
  const Eigen::Array3d last = image::point_of(view.size).head<3>().cast<double>() - 1;
  double cells = 0;
  image::for_each_voxel(atlas.head[0].grid, [&](std::size_t i, const image::Vector& place) {
    const double inside =
        atlas.head[Atlas::csf].values[i] + atlas.head[Atlas::gm].values[i] + atlas.head[Atlas::wm].values[i];
    if (inside == 0) return;
    const Eigen::Array3d voxel = to_voxel * place;
    if ((voxel < -0.5).any() || (voxel > last + 0.5).any()) cells += inside;
  });
  return cells * atlas.head[0].grid.voxel_ml() * std::abs(to_subject.linear().determinant());
}

}  // namespace mixel::pipeline
