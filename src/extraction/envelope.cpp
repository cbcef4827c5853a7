#include "extraction/envelope.hpp"

#include "extraction/morphology.hpp"

namespace mixel::extraction {
namespace {

/// A ball of this radius enters no sulcus and does not fit in the spinal cord.
constexpr float ball_mm = 10;
constexpr float csf_layer_mm = 3;

Region hull_of(const Region& tissue, const Box& view) {
  // Where the field of view cuts through the brain, the brain is taken to go on.
  const Box room = bounds(tissue).grown(static_cast<int>(ball_mm / cell_mm) + 1);
  const Region closed = eroded(dilated(extended(reframed(tissue, view), room), ball_mm), ball_mm);
  const Region hull = reframed(filled(closed), tissue.box);
  // Growing back farther than the ball keeps the poles of the lobes.
  return hull & dilated(eroded(hull, ball_mm), ball_mm + 4);
}

}  // namespace

Field envelope(const FlatHead& head, const Region& tissue) {
  const Box& box = tissue.box;
  const Region hull = hull_of(tissue, bounds(head.in_view));
  const Region layer = dilated(hull, csf_layer_mm);
  // The layer keeps what is as bright as CSF: neither bone, nor dura, sinus or marrow.
  Field membership = as_field(hull);
  set_where(layer - hull, membership, [&](int i) {
    return ramp(head.image[i] / head.pure_csf, 0.6F, 1.1F) * ramp(head.greyness(i), 0.55F, 0.25F);
  });
  Field inside = blurred(membership, 0.2F);

  const Region rough = where(box, [&](int i) { return inside[i] > 0.5F; });
  const Region whole = filled(connected_to(rough, hull));
  set_where(whole - rough, inside, [](int) { return 1; });
  set_where(rough - whole, inside, [](int) { return 0; });
  return inside;
}

}  // namespace mixel::extraction
