#include "report/file_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <locale>

#include "mixel/atlas.hpp"
#include "mixel/settings.hpp"
#include "report/label_tables.hpp"
#include "report/lesion_table.hpp"
#include "report/segmentation_page.hpp"
#include "report/transforms.hpp"
#include "support/class_name.hpp"
#include "support/path_text.hpp"

namespace mixel::report {
namespace {

using Part = PlannedFile::Part;
using FilePath = std::filesystem::path;

/// The limits of Options::classes and of Input::channels.
constexpr int fewest_classes = 2;
constexpr int most_classes = 8;
constexpr std::size_t most_channels = 4;

const Anatomy& anatomy_of(const Run& run) { return run.result.anatomy.value(); }
const StandardSpace& space_of(const Run& run) { return anatomy_of(run).standard_space.value(); }

/// The label image with each class k as `value_of(k)`.
template <class ValueOf>
std::vector<std::uint8_t> relabelled(const Result& result, const ValueOf& value_of) {
  std::array<std::uint8_t, 256> values{};
  for (std::size_t k = 0; k < result.classes.size(); ++k) values.at(k + 1) = value_of(k);
  std::vector<std::uint8_t> labels(result.labels.size());
  std::ranges::transform(result.labels, labels.begin(), [&](std::uint8_t label) { return values[label]; });
  return labels;
}

/// A tumour has no label, but other tools must not take it for a hole in the brain.
std::vector<std::uint8_t> brain_mask(const Result& result) {
  std::vector<std::uint8_t> mask = relabelled(result, [](std::size_t) { return 1; });
  if (result.unexplained) std::ranges::transform(mask, result.unexplained->mask, mask.begin(), std::bit_or());
  return mask;
}

/// The corrected image in the mask, and around it the scan as it is, since no bias field is known there.
VoxelMap corrected_head(const Run& run) {
  return {run.result.grid.voxels(), [&run](std::size_t first, std::size_t count, float* out) {
            run.result.corrected.at(0).read(first, count, out);
            const std::optional<Unexplained>& unexplained = run.result.unexplained;
            run.input.channels.at(0).visit([&](const auto* scan) {
              for (std::size_t i = 0; i < count; ++i) {
                const auto value = static_cast<float>(scan[first + i]);
                const bool is_corrected =
                    run.result.labels[first + i] != 0 || (unexplained && unexplained->mask[first + i] != 0);
                if (!is_corrected && std::isfinite(value)) out[i] = value;
              }
            });
          }};
}

class Planner {
 public:
  Planner(const io::SaveOptions& save, const PipelineOptions& options, const io::InputCounts& counts,
          const std::string& space)
      : save_(save),
        options_(options),
        counts_(counts),
        space_(space_label(space)),
        first_suffix_(support::bids_suffix(options.contrast.value_or(Contrast::t1))) {}

  std::vector<PlannedFile> plan() && {
    const bool with_atlas = options_.wants_atlas(counts_.priors > 0);
    const bool with_lesions = counts_.lesions || (with_atlas && options_.find_lesions);
    if (!with_atlas && (save_.standard_space || save_.wants_parcels())) {
      throw InputError(
          "needs_atlas",
          "Cortical regions, thickness and maps in MNI space need an atlas, and this run has none.");
    }
    if (save_.filled && !with_lesions) {
      throw InputError("needs_lesions",
                       "A filled image needs lesions, and this run neither looks for any nor is given any.");
    }
    if (save_.label_order == io::LabelOrder::bids && options_.model.classes != 3) {
      throw InputError("needs_three_classes", "BIDS's order of labels is for three classes.");
    }
    if (save_.for_fmriprep && (save_.label_order != io::LabelOrder::bids ||
                               options_.contrast.value_or(Contrast::t1) != Contrast::t1)) {
      throw InputError("unfit_for_fmriprep", "fMRIPrep takes the maps of a T1, in BIDS's order of labels.");
    }
    if (save_.standard_space && space_.empty())
      throw InputError("bad_atlas", "The atlas states no space to name the maps in standard space after.");
    if (save_.report) add_text(Part::tissues, "report.html", segmentation_page);
    if (save_.dicom_segmentation) {
      add(Part::tissues, "seg.dcm", [](io::OutputSet& files, const FilePath& path, const Run& run) {
        files.write_dicom_segmentation(path, run.result, run.geometry);
      });
    }
    if (save_.standard_space) add_standard_space();
    add_tissues();
    if (with_lesions) add_lesions();
    if (with_atlas) add_structures("desc-aseg_dseg", &Anatomy::labels, &Anatomy::structures);
    if (with_atlas) {
      add_image(
          Part::unexplained, "desc-unexplained_mask",
          [](const Run& run) -> auto& { return run.result.unexplained.value().mask; });
    }
    if (save_.wants_parcels())
      add_structures("desc-aparcaseg_dseg", &Anatomy::parcel_labels, &Anatomy::parcels);
    if (save_.thickness) add_thickness();
    return std::move(files_);
  }

 private:
  using Labels = std::function<std::vector<Label>(const Run&)>;

  void add(Part part, const std::string& ending, decltype(PlannedFile::write) write) {
    files_.push_back({with_prefix(save_.prefix, ending), std::move(write), part});
  }

  void add_text(Part part, const std::string& ending, const std::function<std::string(const Run&)>& text_of) {
    add(part, ending, [=](io::OutputSet& files, const FilePath& path, const Run& run) {
      files.write_text(path, text_of(run));
    });
  }

  void add_map(Part part, const std::string& name, const std::function<VoxelMap(const Result&)>& map_of) {
    add(part, name + ".nii.gz", [=](io::OutputSet& files, const FilePath& path, const Run& run) {
      files.write_volume(path, map_of(run.result), run.geometry);
    });
  }

  /// `voxels_of` gives a vector, or a reference to one.
  template <class VoxelsOf>
  void add_image(Part part, const std::string& name, VoxelsOf voxels_of) {
    add(part, name + ".nii.gz", [=](io::OutputSet& files, const FilePath& path, const Run& run) {
      const auto& voxels = voxels_of(run);
      files.write_volume(path, ImageView(voxels.data(), run.result.grid), run.geometry);
    });
  }

  void add_colours(Part part, const std::string& name, const Labels& labels_of) {
    if (!save_.colours) return;
    add_text(part, name + ".ctbl", [=](const Run& run) { return slicer_colours(labels_of(run)); });
    add_text(part, name + ".label", [=](const Run& run) { return itk_snap_colours(labels_of(run)); });
    add_text(part, name + ".lut", [=](const Run& run) { return freeview_colours(labels_of(run)); });
  }

  void add_tissues() {
    const auto add_one_of = [&](const std::string& name, std::vector<VoxelMap> Result::*maps, std::size_t i) {
      add_map(Part::tissues, name, [=](const Result& result) { return (result.*maps).at(i); });
    };
    for (std::size_t c = 0; c < counts_.channels; ++c) {
      const std::string suffix = c > 0 ? "ch" + std::to_string(c + 1) : first_suffix_;
      if (save_.for_fmriprep && c == 0) {
        add(Part::tissues, "desc-preproc_" + suffix + ".nii.gz",
            [](io::OutputSet& files, const FilePath& path, const Run& run) {
              files.write_volume(path, corrected_head(run), run.geometry);
            });
      } else if (save_.corrected) {
        add_one_of("desc-preproc_" + suffix, &Result::corrected, c);
      }
      if (save_.bias) add_one_of("desc-biasfield_" + suffix, &Result::bias, c);
    }
    for (int k = 0; k < options_.model.classes; ++k) {
      const std::string tissue = support::class_name(k, options_.model.classes);
      add_one_of("label-" + tissue + "_probseg", &Result::fractions, k);
      // sMRIPrep takes every map with a tissue's label, whatever its desc.
      const std::string posterior = save_.label_order == io::LabelOrder::bids
                                        ? "desc-posterior" + tissue
                                        : "label-" + tissue + "_desc-posterior";
      if (save_.posteriors) add_one_of(posterior + "_probseg", &Result::posteriors, k);
    }
    const io::LabelOrder order = save_.label_order;
    if (order == io::LabelOrder::fast) {
      add_image(
          Part::tissues, "dseg", [](const Run& run) -> auto& { return run.result.labels; });
    } else {
      add_image(Part::tissues, "dseg", [=](const Run& run) {
        return relabelled(run.result, [=](std::size_t k) { return label_value(k, order); });
      });
    }
    if (save_.mask || save_.for_fmriprep) {
      add_image(Part::tissues, "desc-brain_mask", [](const Run& run) { return brain_mask(run.result); });
    }
    add_text(Part::tissues, "dseg.tsv",
             [=](const Run& run) { return label_table(run.result, order, run.pipeline != nullptr); });
    add_colours(Part::tissues, "dseg", [=](const Run& run) { return tissue_labels(run.result, order); });
  }

  void add_lesions() {
    if (save_.filled) {
      add_map(Part::lesions, "desc-filled_" + first_suffix_,
              [](const Result& result) { return result.lesions.value().filled; });
    }
    add_text(Part::lesion_parts, "lesions.tsv",
             [](const Run& run) { return lesion_table(run.result.lesions.value().parts); });
    add_map(Part::lesions, "label-L_probseg",
            [](const Result& result) { return result.lesions.value().probability; });
    add_image(
        Part::lesions, "label-L_mask",
        [](const Run& run) -> auto& { return run.result.lesions.value().mask; });
  }

  template <class Code>
  void add_structures(const std::string& name, std::vector<Code> Anatomy::*image,
                      std::vector<Structure> Anatomy::*list) {
    const Labels labels_of = [=](const Run& run) { return structure_labels(anatomy_of(run).*list); };
    add_image(
        Part::anatomy, name, [=](const Run& run) -> auto& { return anatomy_of(run).*image; });
    add_text(Part::anatomy, name + ".tsv", [=](const Run& run) { return structure_table(labels_of(run)); });
    add_colours(Part::anatomy, name, labels_of);
  }

  void add_thickness() {
    add_map(Part::thickness, "thickness",
            [](const Result& result) { return result.anatomy.value().thickness.value().map; });
    if (!save_.standard_space) return;
    add(Part::thickness, "space-" + space_ + "_thickness.nii.gz",
        [](io::OutputSet& files, const FilePath& path, const Run& run) {
          files.write_volume(path, space_of(run).thickness, geometry_of(space_of(run)));
        });
  }

  void add_standard_space() {
    const auto transform = [](const std::string& from, const std::string& to) {
      return fmt::format("from-{}_to-{}_mode-image_xfm.nii.gz", from, to);
    };
    // A field lies on the grid that images are brought to, and points to where they come from.
    add(Part::anatomy, transform(space_, first_suffix_),
        [](io::OutputSet& files, const FilePath& path, const Run& run) {
          files.write_displacements(path, field_to_atlas(space_of(run), run.geometry), run.geometry);
        });
    add(Part::anatomy, transform(first_suffix_, space_),
        [](io::OutputSet& files, const FilePath& path, const Run& run) {
          files.write_displacements(path, field_to_scan(space_of(run), run.geometry),
                                    geometry_of(space_of(run)));
        });
    for (int k = 0; k < options_.model.classes; ++k) {
      for (const bool modulated : {false, true}) {
        const std::string ending =
            fmt::format("space-{}_label-{}{}_probseg.nii.gz", space_,
                        support::class_name(k, options_.model.classes), modulated ? "_desc-modulated" : "");
        add(Part::anatomy, ending, [=](io::OutputSet& files, const FilePath& path, const Run& run) {
          const StandardSpace& space = space_of(run);
          files.write_volume(path, (modulated ? space.modulated : space.fractions).at(k), geometry_of(space));
        });
      }
    }
  }

  const io::SaveOptions& save_;
  const PipelineOptions& options_;
  const io::InputCounts& counts_;
  std::string space_;
  /// What BIDS calls the first image.
  std::string first_suffix_;
  std::vector<PlannedFile> files_;
};

/// Asks for every word that the setting "save" knows.
io::SaveOptions saving_everything() {
  const io::Setting& extras = *std::ranges::find(io::all_settings(), "save", &io::Setting::name);
  io::Settings settings;
  io::apply_setting(extras, extras.placeholder, settings);
  return settings.save;
}

}  // namespace

FilePath with_prefix(const FilePath& prefix, const std::string& ending) {
  return FilePath(prefix) += support::path_of('_' + ending);
}

std::string space_label(std::string space) {
  std::erase_if(space, [](char c) { return c != '+' && !std::isalnum(c, std::locale::classic()); });
  return space;
}

std::vector<PlannedFile> plan_files(const io::SaveOptions& save, const PipelineOptions& options,
                                    const io::InputCounts& counts) {
  return Planner(save, options, counts, atlas_space(options.atlas.get())).plan();
}

std::set<std::string> all_endings(const std::set<std::string>& spaces) {
  std::set<std::string> endings{statistics_ending};
  const auto add = [&](const io::SaveOptions& save, const PipelineOptions& options,
                       const std::string& space) {
    for (const PlannedFile& file : Planner(save, options, {.channels = most_channels}, space).plan())
      endings.insert(support::text_of(file.path).substr(1));
  };
  const io::SaveOptions everything = saving_everything();
  for (const std::string& space : spaces) {
    for (std::size_t i = 0; i < support::contrast_names.size(); ++i)
      add(everything, {.contrast = static_cast<Contrast>(i)}, space);
  }
  // The classes and their order change only the names of the tissues' maps.
  for (int classes = fewest_classes; classes <= most_classes; ++classes)
    add({.posteriors = true}, {.model = {.classes = classes}}, "");
  add({.posteriors = true, .label_order = io::LabelOrder::bids}, {}, "");
  return endings;
}

}  // namespace mixel::report
