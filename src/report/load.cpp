#include "mixel/load.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>

#include "image/resample.hpp"
#include "mixel/io/read.hpp"
#include "report/json.hpp"
#include "report/lesion_table.hpp"
#include "report/result_prefix.hpp"
#include "support/contrast_name.hpp"
#include "support/cortex_figures.hpp"
#include "support/json_file.hpp"
#include "support/path_text.hpp"
#include "support/platform.hpp"
#include "support/text.hpp"
#include "support/thread_pool.hpp"

namespace mixel::io {
namespace {

using report::Json;
using Voxel = std::array<std::size_t, 3>;

VoxelMap as_voxel_map(const Volume& volume) {
  return {volume.geometry().grid().voxels(), [volume](std::size_t first, std::size_t count, float* out) {
            volume.view().visit([=](const auto* voxels) { std::copy_n(voxels + first, count, out); });
          }};
}

bool has_value(const Json& json, const char* key) { return json.contains(key) && !json.at(key).is_null(); }

class ResultReader {
 public:
  ResultReader(std::string prefix, const Subject& subject, const CancelToken& cancel)
      : prefix_(std::move(prefix)), subject_(subject), cancel_(cancel) {}

  Result read() const try {
    const Json statistics = read_statistics();
    if (statistics.at("format") != 1) refuse("stats.json", "is of a later format; update mixel");
    Result result{.grid = subject_.geometry().grid()};
    const Geometry saved_on = read_tissues(statistics, result);
    read_notes(statistics, saved_on, result);
    if (has_value(statistics, "atlas")) result.anatomy = anatomy(statistics);
    if (has_value(statistics, "network"))
      result.network = {statistics.at("network").at("name"), statistics.at("network").at("version")};
    if (has_value(statistics, "lesions") && has_value(statistics.at("lesions"), "volume_ml")) {
      result.lesions =
          Lesions{labels("label-L_mask"), as_voxel_map(volume("label-L_probseg")),
                  statistics.at("lesions").at("volume_ml"), statistics.at("lesions").at("count")};
      if (has_value(statistics.at("lesions"), "parts"))
        result.lesions->parts = report::lesions_from(statistics.at("lesions").at("parts"));
    }
    if (has_value(statistics, "unexplained_ml") && statistics.at("unexplained_ml") > 0)
      result.unexplained = Unexplained{labels("desc-unexplained_mask"), statistics.at("unexplained_ml")};
    if (has_value(statistics, "corrections"))
      result.corrected_voxels = statistics.at("corrections").at("voxels").get<std::size_t>();
    if (has_value(statistics, "alignments")) read_alignments(statistics.at("alignments"), result);
    return result;
  } catch (const Json::exception&) {
    refuse("stats.json", "is damaged, or is not mixel's");
  }

 private:
  [[noreturn]] void refuse(const std::string& ending, const char* cause) const {
    throw InputError("bad_result",
                     support::in_quotes(support::path_of(prefix_ + '_' + ending)) + ' ' + cause + '.');
  }

  Json read_statistics() const try {
    return support::read_json_file<Json>(support::path_of(prefix_ + "_stats.json"));
  } catch (const InputError& error) {
    throw InputError("bad_result", error.what());
  }

  std::string read_table(const std::string& ending) const try {
    return support::read_text_file(support::path_of(prefix_ + '_' + ending));
  } catch (const InputError& error) {
    throw InputError("bad_result", error.what());
  }

  Volume volume_as_stored(const std::string& name) const {
    return read_volume(support::path_of(prefix_ + '_' + name + ".nii.gz"), {.cancel = cancel_});
  }

  Volume volume(const std::string& name) const { return on_image(volume_as_stored(name), name); }

  Volume on_image(const Volume& stored, const std::string& name) const {
    try {
      return conform(stored, subject_.geometry(), "the result");
    } catch (const InputError&) {
      refuse(name + ".nii.gz", "is not on the image's grid, so it is the result of another image");
    }
  }

  template <class Code = std::uint8_t>
  std::vector<Code> labels(const std::string& name) const {
    const Volume stored = volume(name);
    return stored.view().visit([&](const auto* voxels) {
      std::vector<Code> values(stored.geometry().grid().voxels());
      // An editor may have saved them in another type.
      std::transform(voxels, voxels + values.size(), values.begin(), [](double value) {
        return static_cast<Code>(value > 0 && value <= std::numeric_limits<Code>::max() ? value : 0);
      });
      return values;
    });
  }

  /// Returns the geometry that the result was saved on. The fractions tell it, since an editor may have saved
  /// the labels in another order of axes.
  Geometry read_tissues(const Json& statistics, Result& result) const {
    Geometry saved_on;
    std::array<std::uint8_t, 256> own_label{};
    for (const Json& tissue : statistics.at("classes")) {
      const std::string name = tissue.at("name");
      result.classes.push_back(
          {name, tissue.at("channel_means"), tissue.at("channel_sds"), statistics.at("volumes_ml").at(name)});
      const std::string map = "label-" + name + "_probseg";
      const Volume stored = volume_as_stored(map);
      saved_on = stored.geometry();
      result.fractions.push_back(as_voxel_map(on_image(stored, map)));
      own_label[tissue.at("label").get<std::uint8_t>()] = result.classes.size();
    }
    result.labels = labels("dseg");
    for (std::uint8_t& label : result.labels) label = own_label[label];
    result.smoothing = statistics.at("smoothing");
    result.iterations = statistics.at("iterations");
    result.converged = statistics.at("converged");
    return saved_on;
  }

  /// The image may be stored in another order of axes than the result was. So the voxel is marked on the
  /// result's grid, and the mark is reoriented just as the maps are.
  std::optional<Voxel> place_of(const Voxel& voxel, const Geometry& stored) const {
    const Voxel& size = stored.grid().size;
    if (voxel[0] >= size[0] || voxel[1] >= size[1] || voxel[2] >= size[2]) return std::nullopt;
    const auto marks = std::make_shared<std::vector<std::uint8_t>>(stored.grid().voxels());
    (*marks)[voxel[0] + size[0] * (voxel[1] + size[1] * voxel[2])] = 1;
    const Volume moved =
        conform({{marks, marks->data()}, ScalarType::uint8, stored}, subject_.geometry(), "the result");
    const auto* first = static_cast<const std::uint8_t*>(moved.view().data);
    const std::size_t index = std::find(first, first + marks->size(), 1) - first;
    const Voxel& own = subject_.geometry().grid().size;
    return Voxel{index % own[0], index / own[0] % own[1], index / own[0] / own[1]};
  }

  void read_notes(const Json& statistics, const Geometry& saved_on, Result& result) const {
    result.warnings = statistics.at("warnings");
    for (const Json& note : statistics.at("notes"))
      result.notices.push_back({"saved_note", note, Notice::Level::note});
    for (const Json& notice : statistics.value("notices", Json::array())) {
      if (notice.at("code") == support::thickness_withheld)
        result.notices.push_back({support::thickness_withheld, notice.at("message")});
    }
    for (const Json& name : statistics.value("contrasts", Json::array())) {
      const auto* found = std::ranges::find(support::contrast_names, name.get<std::string>());
      if (found == support::contrast_names.end()) refuse("stats.json", "names an unknown contrast");
      result.contrasts.push_back(static_cast<Contrast>(found - support::contrast_names.begin()));
    }
    if (!has_value(statistics, "quality")) return;
    const Json& stored = statistics.at("quality");
    Quality& quality = result.quality.emplace(Quality{.verdict = Verdict::fail});
    for (const Verdict verdict : {Verdict::pass, Verdict::check}) {
      if (stored.at("verdict") == verdict_name(verdict)) quality.verdict = verdict;
    }
    for (const Json& reason : stored.at("reasons")) {
      quality.reasons.push_back({reason.at("code"), reason.at("message")});
      quality.places.push_back(reason.contains("voxel") ? place_of(reason.at("voxel").get<Voxel>(), saved_on)
                                                        : std::nullopt);
    }
    for (const auto& [name, value] : stored.at("measures").items()) {
      quality.measures[name] = value.is_null() ? NAN : value.get<double>();
    }
  }

  /// The table and the statistics list the structures in one order.
  template <class Code>
  std::vector<Structure> structures(const std::string& image, const Json& volumes) const {
    std::vector<Structure> found;
    std::istringstream table(read_table(image + ".tsv"));
    std::string word;
    std::getline(table, word);
    for (const auto& [name, volume_ml] : volumes.items()) {
      int code = 0;
      char hash = 0;
      std::uint32_t rgb = 0;
      table >> std::dec >> code >> word >> hash >> std::hex >> rgb;
      if (!table || hash != '#' || code < 1 || code > std::numeric_limits<Code>::max())
        refuse(image + ".tsv", "does not match the statistics");
      const auto part = [rgb](int shift) { return static_cast<std::uint8_t>(rgb >> shift); };
      found.push_back({code, name, {part(16), part(8), part(0)}, volume_ml});
    }
    return found;
  }

  Thickness thickness(const Json& stored, const std::vector<Lobe>& lobes) const {
    const auto figure = [&](const std::string& name) {
      return stored.at(name).is_null() ? std::nullopt : std::optional(stored.at(name).get<double>());
    };
    Thickness found{as_voxel_map(volume("thickness")), stored.at("mean"), figure("left"), figure("right")};
    for (const auto& [name, mm] : stored.items()) {
      if (std::ranges::count(support::whole_cortex_names, name) > 0) continue;
      const bool is_lobe = std::ranges::count(lobes, name, &Lobe::name) > 0;
      (is_lobe ? found.lobes : found.regions).push_back({name, figure(name)});
    }
    return found;
  }

  /// Parcels and thickness are extras, so a result still opens once the user has deleted their images.
  bool has_image(const std::string& name) const {
    std::error_code absent;
    return exists(support::path_of(prefix_ + '_' + name + ".nii.gz"), absent);
  }

  Anatomy anatomy(const Json& statistics) const {
    Anatomy found{statistics.at("atlas").at("name"), statistics.at("atlas").at("version"),
                  labels("desc-aseg_dseg"),
                  structures<std::uint8_t>("desc-aseg_dseg", statistics.at("structures_ml"))};
    if (has_value(statistics, "icv_ml")) found.intracranial_ml = statistics.at("icv_ml").get<double>();
    if (const std::string name = "desc-aparcaseg_dseg";
        has_value(statistics, "parcels_ml") && has_image(name)) {
      found.parcel_labels = labels<std::uint16_t>(name);
      found.parcels = structures<std::uint16_t>(name, statistics.at("parcels_ml"));
    }
    if (has_value(statistics, "lobes_ml")) {
      for (const auto& [name, ml] : statistics.at("lobes_ml").items()) found.lobes.push_back({name, ml});
    }
    if (has_value(statistics, "thickness_mm") && has_image("thickness"))
      found.thickness = thickness(statistics.at("thickness_mm"), found.lobes);
    return found;
  }

  void read_alignments(const Json& stored, Result& result) const {
    support::ThreadPool pool(support::usable_cores());
    for (const Json& entry : stored) {
      Alignment& alignment =
          result.alignments.emplace_back(Alignment{entry.at("motion"), entry.at("translation_mm"),
                                                   entry.at("rotation_degrees"), entry.at("coverage")});
      if (subject_.channels.size() != stored.size() + 1) continue;
      const auto voxels = std::make_shared<std::vector<float>>(image::resample(
          subject_.channels[result.alignments.size()].view(), result.grid, image::affine_of(alignment.motion),
          image::Interpolation::linear, NAN, {pool, cancel_}));
      alignment.image = as_voxel_map({{voxels, voxels->data()}, ScalarType::float32, subject_.geometry()});
    }
  }

  std::string prefix_;
  const Subject& subject_;
  CancelToken cancel_;
};

}  // namespace

Result load_result(const std::filesystem::path& prefix, const Subject& subject, const CancelToken& cancel) {
  if (subject.channels.empty()) throw InputError("bad_result", "A result needs its image to be read onto.");
  return ResultReader(support::text_of(report::prefix_of_result(prefix)), subject, cancel).read();
}

}  // namespace mixel::io
