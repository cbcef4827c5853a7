// mixel._core: the public library as it is, for the package in mixel/ to build on. mixel/_core.pyi has the
// types.

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <tuple>
#include <utility>

#include "analysis.hpp"
#include "arrays.hpp"
#include "joint_analysis.hpp"
#include "mixel/colours.hpp"
#include "mixel/io/read.hpp"
#include "mixel/save_regions.hpp"
#include "mixel/version.hpp"
#include "open_subject.hpp"
#include "result_state.hpp"
#include "support/path_text.hpp"

namespace mixel::python {
namespace {

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

/// A message may quote a file's name, which need not be UTF-8.
nb::object message_of(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

std::string bytes_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* kind, const Error& error) {
    const nb::object made = nb::module_::import_("mixel._errors")
                                .attr("from_library")(kind, error.code(), message_of(error.what()));
    PyErr_SetObject(made.type().ptr(), made.ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise("input", error);
  } catch (const DeviceError& error) {
    raise("device", error);
  } catch (const OutputError& error) {
    raise("output", error);
  } catch (const Error& error) {
    raise("other", error);
  }
}

nb::tuple device_fields(const DeviceInfo& info) {
  constexpr std::array types{"gpu", "cpu", "other", "reference"};
  return nb::make_tuple(info.index, types.at(static_cast<std::size_t>(info.type)), message_of(info.name),
                        message_of(info.vendor), message_of(info.driver), message_of(info.platform),
                        info.memory_bytes);
}

nb::list device_table() {
  DeviceList found;
  {
    const nb::gil_scoped_release others_may_run;
    found = list_devices();
  }
  nb::list rows;
  for (const DeviceStatus& status : found.devices)
    rows.append(nb::make_tuple(device_fields(status.info), status.usable, message_of(status.reason)));
  return rows;
}

nb::list option_table() {
  constexpr std::array groups{"input", "model", "device", "output"};
  nb::list rows;
  for (const io::Setting& setting : io::all_settings()) {
    rows.append(nb::make_tuple(setting.name, setting.placeholder, setting.help,
                               groups.at(static_cast<std::size_t>(setting.group)), setting.repeatable));
  }
  return rows;
}

void apply_option(io::Settings& settings, const std::string& name, const nb::bytes& text) {
  const auto setting = std::ranges::find(io::all_settings(), name, &io::Setting::name);
  if (setting == io::all_settings().end()) throw nb::key_error(name.c_str());
  io::apply_setting(*setting, bytes_of(text), settings);
}

/// With neither a header nor an affine, the array lies on the first image's grid.
void lend_array(io::Settings& settings, const std::string& name, const GivenArray& array,
                const std::optional<nb::bytes>& header, const std::optional<io::Affine>& affine) {
  std::vector<std::string> warnings;
  io::Geometry geometry = header   ? io::nifti_geometry(bytes_of(*header), warnings)
                          : affine ? io::Geometry({array.shape(0), array.shape(1), array.shape(2)}, *affine)
                                   : first_geometry(settings.files);
  settings.files.in_memory[support::path_of(name)] =
      volume_of(array, std::move(geometry), std::move(warnings));
}

void bind_settings(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<io::Settings>(module, "Settings")
      .def(nb::init<>())
      .def("apply", apply_option)
      .def("add_image",
           [](io::Settings& s, const nb::bytes& path) {
             s.files.images.push_back(support::path_of(bytes_of(path)));
           })
      .def("lend", lend_array, "name"_a, "array"_a.noconvert(), "header"_a.none(), "affine"_a.none())
      .def("spare", [](io::Settings& settings,
                       const std::filesystem::path& file) { settings.files.in_memory_from.push_back(file); })
      .def_ro("strict", &io::Settings::strict);
}

/// The engine's notices come on any thread, so they wait here for Python to fetch them.
class OpenEngine {
 public:
  explicit OpenEngine(const io::Settings& settings)
      : engine_(std::make_unique<Engine>(with_listener(settings.engine))) {}

  Engine& engine() { return *engine_; }
  /// For a forked process, where closing the engine would wait for threads that were not copied.
  void abandon() { std::ignore = engine_.release(); }
  std::vector<std::string> take_notices() {
    const std::scoped_lock lock(inbox_->mutex);
    return std::exchange(inbox_->notices, {});
  }

 private:
  struct Inbox {
    std::mutex mutex;
    std::vector<std::string> notices;
  };

  EngineOptions with_listener(EngineOptions options) const {
    options.on_notice = [inbox = inbox_](const std::string& notice) {
      const std::scoped_lock lock(inbox->mutex);
      inbox->notices.push_back(notice);
    };
    return options;
  }

  std::shared_ptr<Inbox> inbox_ = std::make_shared<Inbox>();
  std::unique_ptr<Engine> engine_;
};

Control control_of(const CancelToken& cancel, nb::handle on_progress) {
  Control control{.cancel = cancel};
  if (!on_progress.is_none()) {
    control.on_progress = [=](const Progress& progress) {
      const nb::gil_scoped_acquire gil;
      on_progress(progress.stage, progress.round, progress.done);
    };
  }
  return control;
}

void run_analysis(OpenEngine& open, Analysis& analysis, const CancelToken& cancel, nb::handle on_progress,
                  nb::handle on_preview) {
  Control control = control_of(cancel, on_progress);
  if (!on_preview.is_none()) {
    control.on_preview = [on_preview, &analysis](std::vector<std::uint8_t> labels) {
      const nb::gil_scoped_acquire gil;
      on_preview(array_of(std::move(labels), analysis.geometry().grid()));
    };
  }
  const nb::gil_scoped_release others_may_run;
  analysis.run(open.engine(), control);
}

JointAnalysis run_jointly(OpenEngine& open, const std::vector<Analysis*>& visits,
                          const std::vector<double>& days, const CancelToken& cancel,
                          nb::handle on_progress) {
  const Control control = control_of(cancel, on_progress);
  const nb::gil_scoped_release others_may_run;
  return {open.engine(), visits, days, control};
}

/// Returns the table's text, and the notices. Without an `analysis`, it loads the result of `prefix`.
nb::tuple run_regions(OpenEngine& open, const Analysis* analysis, const std::filesystem::path& prefix,
                      const io::Settings& settings, const std::vector<std::string>& relative_to,
                      bool count_zeros, const std::optional<std::filesystem::path>& output,
                      const CancelToken& cancel) {
  io::RegionReport report;
  {
    const nb::gil_scoped_release others_may_run;
    std::optional<io::RegionWriter> writer;
    if (output)
      writer.emplace(*output, prefix, settings.files,
                     io::OutputOptions{.overwrite = settings.save.output.overwrite, .cancel = cancel});
    report = io::tabulate_maps(
        open.engine(), analysis != nullptr ? analysis->result() : io::load_result_alone(prefix, cancel),
        settings.files, {settings.pipeline.align, relative_to, count_zeros}, {.cancel = cancel});
    if (writer) writer->write(report);
  }
  nb::list notices;
  for (const Notice& notice : report.notices)
    notices.append(
        nb::make_tuple(notice.code, message_of(notice.message), notice.level == Notice::Level::warning));
  return nb::make_tuple(message_of(report.table), notices);
}

nb::object lesion_changes_of(const JointAnalysis& joint, std::size_t number) {
  const Visit& visit = joint.change().visits.at(number);
  return visit.lesions ? array_of(visit.lesions->labels, visit.result.grid) : nb::none();
}

void bind_engine(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<JointAnalysis>(module, "JointAnalysis")
      .def("statistics", [](const JointAnalysis& joint) { return io::change_text(joint.change()); })
      .def("lesion_changes", lesion_changes_of)
      .def("save", &JointAnalysis::save, WithoutGil());
  nb::class_<OpenEngine>(module, "Engine")
      .def("run_jointly", run_jointly, "visits"_a, "days"_a, "cancel"_a, "on_progress"_a.none())
      .def("run_regions", run_regions, "analysis"_a.none(), "prefix"_a, "settings"_a, "relative_to"_a,
           "count_zeros"_a, "output"_a.none(), "cancel"_a)
      .def(nb::init<const io::Settings&>(), WithoutGil())
      .def("device", [](OpenEngine& open) { return device_fields(open.engine().device()); })
      .def("abandon", &OpenEngine::abandon)
      .def("take_notices", &OpenEngine::take_notices)
      .def("run", run_analysis, "analysis"_a, "cancel"_a, "on_progress"_a.none(), "on_preview"_a.none());
  nb::class_<OpenSubject>(module, "OpenSubject")
      .def(
          "__init__",
          [](OpenSubject* place, OpenEngine& open, const Analysis& read) {
            new (place) OpenSubject(open.engine(), read);
          },
          WithoutGil())
      .def(
          "fit",
          [](OpenSubject& open, const io::Settings& settings, bool is_preview, const CancelToken& cancel) {
            return open.fit(settings, is_preview, {.cancel = cancel});
          },
          WithoutGil());
}

/// A copy, or None if the result does not have it.
nb::object image_named(const Analysis& analysis, const std::string& name) {
  const Result& result = analysis.result();
  const Grid& grid = result.grid;
  if (name == "labels") return array_of(result.labels, grid);
  if (name == "scan") {
    return analysis.first_image().visit([&](const auto* voxels) {
      return array_of(std::vector<float>(voxels, voxels + grid.voxels()), grid);
    });
  }
  if (result.anatomy && name == "structures") return array_of(result.anatomy->labels, grid);
  if (result.anatomy && name == "parcels") return array_of(result.anatomy->parcel_labels, grid);
  if (result.anatomy && result.anatomy->thickness && name == "thickness")
    return array_of(result.anatomy->thickness->map, grid);
  if (result.lesions && name == "lesions") return array_of(result.lesions->mask, grid);
  if (result.lesions && name == "lesion_probability") return array_of(result.lesions->probability, grid);
  if (result.unexplained && name == "unexplained") return array_of(result.unexplained->mask, grid);
  if (result.lesions && name == "filled") return array_of(result.lesions->filled, grid);
  return nb::none();
}

template <std::vector<VoxelMap> Result::*maps>
nb::list arrays_of(const Analysis& analysis) {
  nb::list arrays;
  for (const VoxelMap& map : analysis.result().*maps) arrays.append(array_of(map, analysis.result().grid));
  return arrays;
}

nb::dict structure_names(const Analysis& analysis) {
  nb::dict names;
  if (const auto& anatomy = analysis.result().anatomy) {
    for (const auto* list : {&anatomy->structures, &anatomy->parcels}) {
      for (const Structure& structure : *list) names[nb::int_(structure.code)] = message_of(structure.name);
    }
  }
  return names;
}

nb::tuple analysis_state(const Analysis& analysis) {
  const auto& [result, statistics, reading_ms, total_ms] = analysis.outcome();
  return nb::make_tuple(version(), state_of(result), statistics, reading_ms, total_ms, analysis.checksum());
}

void restore_analysis(Analysis& place, const nb::tuple& state) {
  if (const auto made_by = nb::cast<std::string>(state[0]); made_by != version()) {
    throw InputError("bad_result",
                     "The result was pickled by mixel " + made_by + ", and only that version can load it.");
  }
  new (&place) Analysis({result_from(state[1]), nb::cast<std::string>(state[2]), nb::cast<double>(state[3]),
                         nb::cast<double>(state[4])},
                        nb::cast<std::uint64_t>(state[5]));
}

void bind_analysis(nb::module_& module) {
  nb::class_<Analysis>(module, "Analysis")
      .def(nb::init<io::Settings, const CancelToken&>(), WithoutGil())
      .def("settings", [](const Analysis& analysis) { return analysis.settings(); })
      .def("affine", [](const Analysis& analysis) { return analysis.geometry().affine(); })
      .def("statistics", [](const Analysis& analysis) { return analysis.outcome().statistics; })
      .def("has_inputs", &Analysis::has_inputs)
      .def("take_outcome", &Analysis::take_outcome, WithoutGil())
      .def("__getstate__", analysis_state)
      .def("__setstate__", restore_analysis)
      .def("image", image_named)
      .def("fractions", arrays_of<&Result::fractions>)
      .def("posteriors", arrays_of<&Result::posteriors>)
      .def("bias", arrays_of<&Result::bias>)
      .def("corrected", arrays_of<&Result::corrected>)
      .def("structure_names", structure_names)
      .def("save", &Analysis::save, WithoutGil());
}

}  // namespace
}  // namespace mixel::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares the parameter.
NB_MODULE(_core, module) {
  using namespace mixel::python;
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_error);
  module.def("version", mixel::version);
  module.def("class_rgb", mixel::class_rgb);
  module.def("parse_date", mixel::io::parse_date);
  module.def("options", option_table);
  module.def("devices", device_table);
  nb::class_<mixel::CancelToken>(module, "CancelToken")
      .def(nb::init<>())
      .def("cancel", [](const mixel::CancelToken& token) { token.cancel(); });
  bind_settings(module);
  bind_analysis(module);
  bind_engine(module);
}
