// released_client FOLDER: a program written against mixel 0.1's headers. It must build and pass as it stands,
// so it may be added to, with what 0.1 offers, but never adapted.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <mixel/brain_mask.hpp>
#include <mixel/cohort.hpp>
#include <mixel/engine.hpp>
#include <mixel/io.hpp>
#include <mixel/save.hpp>
#include <mixel/version.hpp>
#include <random>
#include <set>
#include <stdexcept>

#define REQUIRE(condition) require(condition, #condition)

namespace {

namespace fs = std::filesystem;
namespace io = mixel::io;

void require(bool holds, const char* condition) {
  if (!holds) throw std::logic_error(std::string("not true: ") + condition);
}

template <class Error, class Work>
bool throws(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return *error.what() != 0;
  }
  return false;
}

const mixel::Grid grid{{26, 26, 26}, {4, 4, 4}};
const io::Affine affine{{{-4, 0, 0, 50}, {0, 4, 0, -50}, {0, 0, 4, -50}}};

/// Three shells; the white matter is a ball of 113 ml.
std::vector<float> shells() {
  std::mt19937 random(1);
  std::vector<float> voxels;
  for (int z = -13; z < 13; ++z) {
    for (int y = -13; y < 13; ++y) {
      for (int x = -13; x < 13; ++x) {
        const double mm = 4 * std::hypot(x + 0.5, y + 0.5, z + 0.5);
        voxels.push_back(mm < 48 ? (mm < 30 ? 110 : mm < 40 ? 80 : 30) + random() % 600 / 100.0F : 0);
      }
    }
  }
  return voxels;
}

mixel::Result segment(mixel::Engine& engine, const mixel::ImageView& image) {
  // Without names, as C++17 has it, so the order of the members counts too.
  const mixel::Options options{3,   mixel::Contrast::t1, std::nullopt, 6, 20, 1e-3, true, 1, {}, true, true,
                               true};
  mixel::validate(options);
  engine.prepare(options, 1, false);
  engine.set_chunk_ms(8);
  double done = 0;
  std::size_t previewed = 0;
  const mixel::Control control{[&](const mixel::Progress& progress) { done = progress.done; },
                               [&](const std::vector<std::uint8_t>& labels) { previewed = labels.size(); },
                               mixel::CancelToken().child(), nullptr};
  mixel::Result result = engine.segment(image, options, control);
  REQUIRE(done == 1 && previewed == grid.voxels());
  REQUIRE(result.grid.size == grid.size && result.labels.size() == grid.voxels());
  REQUIRE(result.classes.size() == 3 && result.classes[2].name == "WM");
  REQUIRE(std::abs(result.classes[2].volume_ml - 113) < 6 && result.classes[2].mean[0] > 100);
  REQUIRE(result.posteriors.size() == 3 && result.bias.size() == 1 && result.corrected.size() == 1);
  REQUIRE(result.fractions[2].to_vector()[(13 * 26 + 13) * 26 + 13] > 0.99F);
  REQUIRE(result.converged && result.changes.size() == static_cast<std::size_t>(result.iterations));
  REQUIRE(result.noise_sd[0] > 0 && result.smoothing > 0 && result.device.name == engine.device().name);
  REQUIRE(result.profile.solve_ms > 0 && !result.profile.spans.empty());
  return result;
}

void run_jobs(mixel::Engine& engine, const mixel::ImageView& image, const mixel::Result& first) {
  const mixel::BrainMask mask = mixel::extract_brain(image, {mixel::Contrast::t1, 1, {}});
  REQUIRE(!mask.extracted && !mixel::is_whole_head(image));
  REQUIRE(mixel::choose_mask(image, mixel::MaskMode::nonzero).voxels.empty());
  mixel::Input input;
  input.channels = {image};
  input.mask = mixel::ImageView(mask.voxels.data(), mixel::ScalarType::uint8, grid);
  mixel::Control control;
  control.warm_start = first.fit;
  mixel::Job job = engine.start(input, {}, control);
  REQUIRE(std::abs(job.get().classes[2].volume_ml - first.classes[2].volume_ml) < 1 && job.ready());

  control.cancel.cancel();
  REQUIRE(throws<mixel::Cancelled>([&] { engine.segment(input, {}, control); }));
  REQUIRE(throws<mixel::InputError>([&] { engine.segment({}); }));
  REQUIRE(throws<std::runtime_error>([] { throw mixel::DeviceError("the caller's own"); }));
}

io::Volume write_and_read(const fs::path& file, const std::vector<float>& voxels) {
  const io::Geometry geometry(grid.size, affine);
  io::OutputSet files({file}, io::OutputOptions{false, std::nullopt, 1, {}});
  files.write_volume(file, mixel::ImageView(voxels.data(), grid), geometry);
  files.commit();
  REQUIRE(throws<mixel::InputError>([&] { io::OutputSet again({file}); }));
  REQUIRE(io::strip_volume_suffix(file) == file.parent_path() / "t1");

  io::Volume volume = io::conform(io::read_volume(file, {std::nullopt, {}}), geometry, "the image");
  REQUIRE(volume.geometry().affine() == affine && volume.warnings().empty());
  REQUIRE(
      volume.view().visit([&](const auto* read) { return std::equal(voxels.begin(), voxels.end(), read); }));
  REQUIRE(throws<mixel::InputError>([&] { io::conform(volume, io::Geometry(grid), "the mask"); }));
  REQUIRE(io::list_series(file.parent_path()).empty());
  return volume;
}

void save(const fs::path& folder, const io::Volume& volume, const mixel::Result& result) {
  const io::SaveOptions save{folder / "s", true, true, true, true, true, folder / "trace.json", {}};
  const mixel::Options options = io::keeping_maps_for(save, {});
  io::RunRecord record{{"t1.nii.gz"}, {}, "", {}, {"a warning"}, {"a note"}};
  record.stages.push_back({"read", mixel::Span::Kind::host, record.started, 1});
  io::ResultWriter(save, options).write(volume.view(), volume.geometry(), result, record);

  const std::vector<fs::path> named = io::result_files(save, options);
  const std::set<fs::path> written{fs::directory_iterator(folder), {}};
  REQUIRE(written == std::set<fs::path>(named.begin(), named.end()));
  for (const char* name :
       {"s_dseg.nii.gz", "s_dseg.tsv", "s_label-GM_probseg.nii.gz", "s_stats.json", "s_report.html"}) {
    REQUIRE(written.count(folder / name) == 1);
  }
}

void summarise() {
  using Status = io::CohortScan::Status;
  const io::CohortScan scan{"a",          "sub-01",        "", "t1.nii.gz", "s_report.html",
                            Status::done, {200, 700, 500}, 5};
  const io::CohortFiles files = io::cohort_files({3, {scan}, {}});
  REQUIRE(files.table_tsv.find("sub-01") != std::string::npos && !files.page_html.empty());
  REQUIRE(io::status_name(Status::failed) == std::string("failed"));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  const fs::path folder = fs::path(argv[1]) / "released_client_files";
  fs::remove_all(folder);
  REQUIRE(!mixel::list_devices().devices.empty());
  mixel::Engine engine(mixel::EngineOptions{"", 4, 0, 2, [](const std::string&) {}});
  const io::Volume volume = write_and_read(folder / "t1.nii.gz", shells());
  const mixel::Result result = segment(engine, volume.view());
  run_jobs(engine, volume.view(), result);
  save(folder / "out", volume, result);
  summarise();
  std::cout << "mixel " << mixel::version() << " runs a program written for 0.1.\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
