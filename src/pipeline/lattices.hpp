#pragma once

#include "image/volume.hpp"
#include "support/workers.hpp"

// Where in the atlas's world, the MNI's, the displacement is fitted.
namespace mixel::pipeline {

/// Around the brain and its skull, for cells of 3 or 6 mm.
Grid brain_lattice(double cell_mm);
/// Around the deep nuclei, the hippocampi and the brain stem, with cells of 1.5 mm.
Grid deep_lattice();

/// The map in cells a little finer than the lattice's. That is far quicker than averaging at each cell.
image::Volume shrunk_for(const Grid& lattice, const image::Volume& map, const support::Workers& workers);

/// One of the atlas's maps, averaged into a lattice's cells.
image::Volume atlas_on(const Grid& lattice, const image::Volume& map, const support::Workers& workers);

/// The same for a subject's map, which is 0 beyond its own grid. Cells that `field_of_view` does not hold, or
/// that lie below the atlas, are NaN.
image::Volume subject_on(const Grid& lattice, const image::Volume& map, const Grid& field_of_view,
                         const image::Affine& atlas_to_subject, const support::Workers& workers);

}  // namespace mixel::pipeline
