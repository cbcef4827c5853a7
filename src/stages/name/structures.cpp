#include "stages/name/structures.hpp"

#include "model/unpack.hpp"
#include "stages/name/reference.hpp"
#include "stages/totals.hpp"
#include "support/lobes.hpp"

namespace mixel::stages {
namespace {

template <class Code>
std::vector<Structure> with_volumes(std::vector<Structure> structures, const atlas::Regions& regions,
                                    Code atlas::Regions::Codes::*code,
                                    const std::vector<std::uint64_t>& totals, double voxel_ml) {
  for (Structure& structure : structures) {
    std::uint64_t total = 0;
    for (std::size_t k = 0; k < totals.size(); ++k)
      total += regions.codes[k / 2][k % 2].*code == structure.code ? totals[k] : 0;
    structure.volume_ml = static_cast<double>(total) / model::whole_share * voxel_ml;
  }
  return structures;
}

}  // namespace

Named name_voxels(Queue& queue, const NameSources& sources, bool keep_parcels) {
  const ops::Strips& strips = sources.strips;
  Named named{strips.packed(ScalarType::uint8, 1), strips.packed(ScalarType::uint16, keep_parcels ? 1 : 0),
              strips.packed(ScalarType::uint8, 1), zero_totals(2 * REGIONS),
              strips.packed(ScalarType::uint32, keep_parcels ? 1 : 0)};
  if (queue.is_reference()) {
    name_plainly(sources, named);
    return named;
  }
  const compute::Reach& own = strips.reach;
  const engine::Maps& maps = sources.maps;
  queue.run(anatomy_program(), "name_voxels", strips.blocks(24, 50),
            compute::size_of(sources.labelling.grid, strips.count()),
            compute::rows_of(image::voxel_map(box_of(*strips.layout), sources.labelling.grid),
                             {named.parcels ? 1.0F : 0.0F, sources.forced ? 1.0F : 0.0F}),
            sources.vote, sources.territories, sources.labelling, sources.contenders, own,
            reads(strips.table, own), reads(sources.places, own), reads(sources.forced, own),
            reads(maps.labels, own), reads(maps.fractions, own), reads(maps.parts, own),
            writes(named.structures, own), writes(named.parcels, own), writes(named.cortex, own),
            writes(named.lesions, own), writes(named.totals));
  return named;
}

engine::Tasks collect_names(Queue& queue, const Atlas& atlas, const model::Layout& layout, const Named& named,
                            engine::ResultMemory& memory, Anatomy& anatomy) {
  using Codes = atlas::Regions::Codes;
  std::vector<std::uint64_t> totals = download_totals(queue, named.totals);
  const double voxel_ml = layout.grid.voxel_ml();
  anatomy.atlas_name = atlas.name;
  anatomy.atlas_version = atlas.version;
  anatomy.structures =
      with_volumes(atlas.regions.structures, atlas.regions, &Codes::structure, totals, voxel_ml);
  engine::Tasks tasks;
  tasks.push_back(queue.workers().start([&, codes = memory.download<std::uint8_t>(named.structures)] {
    model::unpack(layout, codes, anatomy.labels = memory.take_map(1));
  }));
  if (!named.parcels) return tasks;
  const std::vector<std::uint64_t> of_cortex = download_totals(queue, named.cortex_totals);
  for (std::size_t k = 0; k < totals.size(); ++k) {
    if (atlas.regions.is_cortex(k / 2)) totals[k] = of_cortex[k];
  }
  anatomy.parcels = with_volumes(atlas.regions.parcels, atlas.regions, &Codes::parcel, totals, voxel_ml);
  for (const support::LobeOfParcels& lobe : support::lobes_of(anatomy.parcels)) {
    anatomy.lobes.push_back({lobe.name});
    for (const Structure* parcel : lobe.parcels) anatomy.lobes.back().volume_ml += parcel->volume_ml;
  }
  tasks.push_back(queue.workers().start([&, codes = memory.download<std::uint16_t>(named.parcels)] {
    anatomy.parcel_labels.resize(layout.grid.voxels());
    model::unpack(layout, codes, anatomy.parcel_labels);
  }));
  return tasks;
}

}  // namespace mixel::stages
