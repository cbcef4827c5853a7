#include "inputs.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "command_line.hpp"
#include "common/console.hpp"
#include "flirt.hpp"
#include "mixel/io/read.hpp"
#include "support/path_text.hpp"
#include "support/platform.hpp"

namespace mixel::fast {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code left_to_the_reader;
  return fs::is_regular_file(path, left_to_the_reader);
}

/// A suffix may be missing, or be another format's. What cannot be found is left for the reader to report.
fs::path find_image(const fs::path& name) {
  const std::optional<fs::path> stem = io::strip_volume_suffix(name);
  if (stem && is_file(name)) return name;
  std::vector<fs::path> found;
  for (const char* suffix : {".nii.gz", ".nii", ".hdr", ".hdr.gz"}) {
    if (const fs::path file = stem.value_or(name) += suffix; is_file(file)) found.push_back(file);
  }
  if (found.size() > 1) {
    throw InputError("'" + support::text_of(name) + "' could be '" + support::text_of(found[0]) + "' or '" +
                     support::text_of(found[1]) + "'. Give the suffix, or remove one.");
  }
  return found.empty() ? name : found[0];
}

std::vector<fs::path> find_images(const cli::Arguments& arguments) {
  const std::vector<std::string>& words = arguments.operands();
  const auto channels = last_number<std::size_t>(arguments, "channels", 1);
  if (channels < 1 || channels > 4) throw cli::UsageError("-S takes 1 to 4 channels.");
  if (words.empty()) throw cli::UsageError("The image is missing.");
  if (words.size() < channels) {
    throw cli::UsageError("-S asks for " + std::to_string(channels) + " images, but there are only " +
                          std::to_string(words.size()) + '.');
  }
  for (std::size_t i = 0; i + channels < words.size(); ++i) {
    cli::print_warning("'" + words[i] + "' is not used: -S is " + std::to_string(channels) +
                       ", and the images are the last words");
  }
  std::vector<fs::path> images(channels);
  std::transform(words.rbegin(), words.rbegin() + std::ssize(images), images.begin(), find_image);
  return images;
}

std::vector<fs::path> standard_priors() {
  const fs::path fsl = support::environment_path("FSLDIR");
  if (fsl.empty()) {
    throw InputError("-a takes its priors from FSL, but FSLDIR is not set. Set it, or name priors with -A.");
  }
  const fs::path folder = fsl / "data/standard/tissuepriors";
  std::vector<fs::path> priors;
  for (const char* name : {"avg152T1_csf", "avg152T1_gray", "avg152T1_white"}) {
    priors.push_back(find_image(folder / name));
    if (!is_file(priors.back())) {
      throw InputError("-a needs the prior '" + support::text_of(priors.back()) +
                       "', which is missing. Correct FSLDIR, or name priors with -A.");
    }
  }
  return priors;
}

/// By their sum, since resampling leaves many faint negative ripples around a brain.
bool has_much_below_zero(const ImageView& image) {
  double below = 0;
  double above = 0;
  image.visit([&](const auto* voxels) {
    constexpr std::size_t stride = 37;  // A sample will do.
    for (std::size_t i = 0; i < image.grid.voxels(); i += stride) {
      if (const double value = voxels[i]; std::isfinite(value))
        (value < 0 ? below : above) += std::abs(value);
    }
  });
  return below > 0.05 * above;
}

io::Volume above_zero(const io::Volume& image) {
  const auto mask = std::make_shared<std::vector<std::uint8_t>>(image.geometry().grid().voxels());
  image.view().visit([&](const auto* voxels) {
    std::transform(voxels, voxels + mask->size(), mask->begin(), [](auto value) { return value > 0; });
  });
  if (std::ranges::find(*mask, 1) == mask->end()) {
    throw InputError("the image has no voxel above 0, so the mask is empty; check that it is the right file");
  }
  return {{mask, mask->data()}, ScalarType::uint8, image.geometry()};
}

}  // namespace

Inputs find_inputs(const cli::Arguments& arguments) {
  Inputs inputs{.images = find_images(arguments)};
  if (arguments.has("matrix"))
    inputs.matrix = read_flirt_matrix(support::path_of(last_text(arguments, "matrix")));
  if (const std::vector<std::string> names = arguments.texts("atlas"); !names.empty()) {
    if (names.size() % 3 != 0) throw cli::UsageError("-A needs three images: CSF GM WM.");
    std::transform(names.end() - 3, names.end(), std::back_inserter(inputs.priors), find_image);
  } else if (inputs.matrix) {
    inputs.priors = standard_priors();
  }
  return inputs;
}

io::Subject load(const Inputs& inputs, unsigned threads, const CancelToken& cancel) {
  io::SubjectFiles files{.images = inputs.images, .on_one_grid = true};
  if (!inputs.matrix) files.priors = inputs.priors;
  io::Subject subject = io::load_subject(files, threads, cancel);
  std::ranges::for_each(subject.record.warnings, cli::print_warning);
  if (is_whole_head(subject.channels.front().view())) {
    cli::print_warning(
        "the image seems to be a whole head, and all of it above 0 is segmented; strip the skull first, or "
        "use 'mixel segment'");
  }
  const io::Volume mask = above_zero(subject.channels.front());
  if (has_much_below_zero(subject.channels.front().view())) {
    cli::print_warning(
        "much of the image is below 0, as after z-scoring, and is left out of the mask; give the image as it "
        "was before, or use 'mixel segment'");
  }
  subject.mask = mask;
  if (!inputs.matrix) return subject;
  for (const fs::path& file : inputs.priors) {
    const io::Volume prior = io::read_volume(file, {.cancel = cancel});
    for (const std::string& warning : prior.warnings()) {
      cli::print_warning(support::text_of(file.filename()) + ": " + warning);
    }
    subject.priors.push_back(apply_flirt_matrix(prior, *inputs.matrix, mask.geometry(), threads, cancel));
  }
  return subject;
}

}  // namespace mixel::fast
