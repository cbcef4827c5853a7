#include "command_line.hpp"

#include <algorithm>

#include "common/manual.hpp"
#include "common/segment_options.hpp"

namespace mixel::fast {
namespace {

cli::OptionGroup input_group() {
  return {
      "Input",
      {{"channels", "N", "How many images there are, up to 4. The last is channel 1. Default: 1.", 'S'},
       {"type", "1|2|3",
        "Channel 1 is T1, T2 or PD. Classes are in rising order of mean, falling for T2. Default: 1.", 't'},
       {"manualseg", "FILE", "Starting means as text: one for each class, channel after channel.", 's'},
       {"matrix", "FILE", "Start from priors, placed by this FLIRT matrix from standard space.", 'a'},
       {"atlas", "CSF GM WM",
        "Priors in place of those under $FSLDIR. Without -a they must lie on the image's grid.", 'A'},
       {"Prior", "", "Use the priors throughout.", 'P'}}};
}

cli::OptionGroup model_group() {
  return {
      "Model",
      {{"class", "K", "2 to 8 classes. Unless -s is given, 2 are CSF and brain. Default: 3.", 'n'},
       {"nobias", "", "Do not estimate a bias field.", 'N'},
       {"init", "N",
        "The fit runs until it converges. If -W, -I and -O add up to more than their defaults, it "
        "converges further. Default: 15.",
        'W'},
       {"iter", "N", "See -W. 0 means no bias field. Default: 4.", 'I'},
       {"fixed", "N", "See -W. Default: 4.", 'O'},
       {"Hyper", "WEIGHT",
        "Scales the MRF: 0.1, the default, is the weight that follows from the noise, and 0 is none.", 'H'},
       {"fHard", "WEIGHT", "No counterpart: any value but 0.02 gives a warning.", 'f'},
       {"mixel", "WEIGHT", "No counterpart: any value but 0.3 gives a warning.", 'R'},
       {"lowpass", "MM", "No counterpart: any value but 20 gives a warning.", 'l'}}};
}

cli::OptionGroup output_group() {
  return cli::with_about_options(
      {"Output",
       {{"out", "PREFIX", "The start of every output's name. Default: the last image, less its suffix.", 'o'},
        {"nopve", "", "Do not write _pve_N and _pveseg."},
        {"segments", "", "Write a binary map of each class, _seg_N.", 'g'},
        {"posteriors", "", "Write the probability of each class, _prob_N.", 'p'},
        {"bias", "", "Write the bias field, _bias.", 'b'},
        {"restore", "", "Write the image divided by the bias field, _restore.", 'B'},
        {"verbose", "", "Print the fitted classes, the device and the time.", 'v'}}});
}

/// Whether it is -A, alone or at the end of a bundle of flags.
bool opens_atlas(const std::string& word) {
  return word == "--atlas" || (word.starts_with('-') && word.ends_with('A') &&
                               word.find_first_not_of("NgpbBPvh", 1) == word.size() - 1);
}

}  // namespace

cli::Usage usage() {
  std::vector<cli::OptionGroup> groups{input_group(), model_group(), output_group()};
  for (cli::OptionGroup& group : groups) {
    for (cli::Option& option : group.options) option.repeatable = true;
  }
  groups.push_back(cli::device_option_group());
  return {
      .command = "mixel-fast",
      .synopsis = "[OPTION ...] IMAGE [IMAGE ...]",
      .summary = "Segment a stripped brain, with the command line and the files of FSL's FAST",
      .description =
          "It runs mixel's own model on the voxels above 0, and writes PREFIX_seg, PREFIX_pve_N, "
          "PREFIX_pveseg and PREFIX_mixeltype in the format that FSLOUTPUTTYPE names, replacing earlier "
          "ones. The exit status is that of mixel.",
      .max_operands = cli::any_number,
      .groups = groups,
      .examples = {{"Tissue maps and the corrected image", "mixel-fast -B -o out/t1 t1_brain"},
                   {"Stand in for FAST", "ln -s \"$(command -v mixel-fast)\" ~/bin/fast"}},
  };
}

cli::Arguments parse(const std::vector<std::string>& words) {
  // The parser gives an option one value, so "-A a b c" becomes "-A a -A b -A c".
  std::vector<std::string> spread;
  for (auto word = words.begin(); word != words.end(); ++word) {
    spread.push_back(*word);
    if (!opens_atlas(*word)) continue;
    const auto is_option = [](const std::string& text) { return text.starts_with('-'); };
    if (words.end() - word <= 3 || std::any_of(word + 1, word + 4, is_option)) {
      throw cli::UsageError("-A needs three images: CSF GM WM.");
    }
    spread.insert(spread.end(), {word[1], "-A", word[2], "-A", word[3]});
    word += 3;
  }
  return {usage(), spread};
}

std::string last_text(const cli::Arguments& arguments, const std::string& option) {
  return arguments.has(option) ? arguments.texts(option).back() : "";
}

}  // namespace mixel::fast
