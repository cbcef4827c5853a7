#include "report/methods_section.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "mixel/version.hpp"
#include "report/html.hpp"
#include "support/text.hpp"

namespace mixel::report {
namespace {

struct Publication {
  const char* citation;
  const char* reference;
};

constexpr Publication synthetic_training{
    "Billot et al. 2023",
    "Billot B, Greve DN, Puonti O, et al. (2023). SynthSeg: Segmentation of brain MRI scans of any contrast "
    "and resolution without retraining. Medical Image Analysis 86:102789. doi:10.1016/j.media.2023.102789"};
constexpr Publication mni_template{
    "Fonov et al. 2011",
    "Fonov V, Evans AC, Botteron K, et al. (2011). Unbiased average age-appropriate atlases for pediatric "
    "studies. NeuroImage 54:313–327. doi:10.1016/j.neuroimage.2010.07.033"};
constexpr Publication cerebra_labels{
    "Manera et al. 2020",
    "Manera AL, Dadar M, Fonov V, Collins DL (2020). CerebrA, registration and manual label correction of "
    "Mindboggle-101 atlas for MNI-ICBM152 template. Scientific Data 7:237. doi:10.1038/s41597-020-0557-9"};
constexpr Publication composed_steps{
    "Vercauteren et al. 2009",
    "Vercauteren T, Pennec X, Perchant A, Ayache N (2009). Diffeomorphic demons: efficient non-parametric "
    "image registration. NeuroImage 45(1 Suppl):S61–S72. doi:10.1016/j.neuroimage.2008.10.040"};
constexpr Publication mixture_with_priors{
    "Ashburner and Friston 2005",
    "Ashburner J, Friston KJ (2005). Unified segmentation. NeuroImage 26(3):839–851. "
    "doi:10.1016/j.neuroimage.2005.02.018"};
constexpr Publication lesion_growth{
    "Schmidt et al. 2012",
    "Schmidt P, Gaser C, Arsic M, et al. (2012). An automated tool for detection of FLAIR-hyperintense "
    "white-matter lesions in multiple sclerosis. NeuroImage 59(4):3774–3783. "
    "doi:10.1016/j.neuroimage.2011.11.032"};

/// Joins words as in "a, b and c".
std::string in_prose(std::vector<std::string> words) {
  const std::string last = words.back();
  words.pop_back();
  return words.empty() ? last : fmt::format("{} and {}", fmt::join(words, ", "), last);
}

class MethodsWriter {
 public:
  explicit MethodsWriter(const Run& run) : run_(run), result_(run.result) {}

  std::string section() && {
    describe_images();
    describe_brain();
    describe_atlas();
    describe_model();
    describe_lesions();
    describe_corrections();
    describe_volumes();
    describe_thickness();
    describe_maps();
    std::string html = "<p>" + escape(fmt::format("{}", fmt::join(sentences_, " "))) + "</p>";
    std::ranges::sort(references_);
    for (const std::string& reference : references_) html += html_caption(reference);
    return html_section("For a paper's methods section", html);
  }

 private:
  template <class... Values>
  void say(fmt::format_string<Values...> sentence, Values&&... values) {
    sentences_.push_back(fmt::format(sentence, std::forward<Values>(values)...));
  }

  const char* cite(const Publication& publication) {
    references_.emplace_back(publication.reference);
    return publication.citation;
  }

  bool has_flair() const { return std::ranges::count(result_.contrasts, Contrast::flair) > 0; }

  void describe_images() {
    constexpr std::array weightings{"T1-weighted", "T2-weighted", "proton-density-weighted", "FLAIR"};
    const std::size_t images = run_.input.channels.size();
    std::vector<std::string> kinds(result_.contrasts.size());
    std::ranges::transform(result_.contrasts, kinds.begin(), [&](Contrast contrast) {
      return weightings.at(static_cast<std::size_t>(contrast));
    });
    // Engine::segment does not tell the contrasts.
    const std::string what = kinds.size() == images ? in_prose(kinds) : "MR";
    say("The {} {} segmented with mixel {}.", what, images > 1 ? "images were" : "image was", version());
    if (images > 1 && run_.pipeline != nullptr && run_.pipeline->align && !run_.record.channels_trusted)
      say("Each further image was aligned rigidly with the first.");
  }

  void describe_brain() {
    if (run_.input.mask) say("The brain mask was made beforehand.");
    // A network that was run and found no brain has had no part in the result.
    const bool found_no_head = std::ranges::count(result_.notices, "not_a_head", &Notice::code) > 0;
    const bool extracted = result_.extracted && !found_no_head;
    if (!result_.network || !(extracted || result_.anatomy)) return;
    std::vector<std::string> tasks;
    if (extracted) tasks.emplace_back("extracted the brain");
    if (result_.anatomy) tasks.emplace_back("gave prior probabilities of the tissues and structures");
    say("Convolutional networks ({} {}), trained on synthetic images after {}, {}.", result_.network->name,
        result_.network->version, cite(synthetic_training), in_prose(tasks));
  }

  void describe_atlas() {
    if (!result_.anatomy) return;
    const Anatomy& anatomy = *result_.anatomy;
    // Only the user knows what an atlas of their own was made from.
    const bool is_built_in = run_.pipeline == nullptr || !run_.pipeline->atlas;
    const std::string origin =
        is_built_in ? fmt::format(
                          ", derived from the symmetric ICBM 152 2009c template ({}) and its CerebrA "
                          "labels ({}),",
                          cite(mni_template), cite(cerebra_labels))
                    : "";
    say("The atlas {} {}{} was registered to the scan by an affine and then a deformable transform (after "
        "{}).",
        anatomy.atlas_name, anatomy.atlas_version, origin, cite(composed_steps));
  }

  void describe_model() {
    std::vector<std::string> parts{"partial-volume classes"};
    if (result_.smoothing > 0) parts.emplace_back("a Markov random field");
    if (run_.options.estimate_bias) parts.emplace_back("a smooth multiplicative bias field");
    const bool has_own_priors = !run_.input.priors.empty() && run_.options.prior_weight > 0;
    const std::string priors =
        result_.anatomy  ? fmt::format("under spatial priors from the networks and the atlas (after {})",
                                       cite(mixture_with_priors))
        : has_own_priors ? "under spatial priors that were made beforehand"
                         : "to the intensities alone, with no atlas";
    say("To estimate each voxel's fractions of {}, a Gaussian mixture with {} was fitted by "
        "expectation-maximisation {}.",
        result_.classes.size() == 3 ? "cerebrospinal fluid, grey matter and white matter"
                                    : fmt::format("{} tissue classes", result_.classes.size()),
        in_prose(parts), priors);
  }

  void describe_lesions() {
    if (!result_.lesions) return;
    if (run_.input.lesions) {
      say("Lesions were outlined beforehand, kept out of the fit, and counted as white matter.");
    } else {
      say("White-matter lesions were grown from seeds in the {} image (after {}), and counted as white "
          "matter.",
          has_flair()                      ? "FLAIR"
          : run_.input.channels.size() > 1 ? "first"
                                           : "same",
          cite(lesion_growth));
    }
    if (run_.save.filled) say("They were filled with the intensity of normal white matter.");
  }

  void describe_corrections() {
    if (result_.corrected_voxels.value_or(0) == 0) return;
    say("The labels of {} were corrected by hand, and the model was fitted again with those labels fixed.",
        support::count_of(*result_.corrected_voxels, "voxel"));
  }

  void describe_volumes() {
    if (!result_.anatomy) return say("Volumes are sums of those fractions.");
    say("Structures{} were named from the networks and the atlas, and their volumes are sums of fractions of "
        "voxels.",
        run_.save.wants_parcels() ? " and cortical regions" : "");
    if (result_.anatomy->intracranial_ml) say("The intracranial volume is that of the skull's whole cavity.");
  }

  void describe_thickness() {
    if (!run_.save.thickness || !result_.anatomy || !result_.anatomy->thickness) return;
    say("Cortical thickness was measured in the corrected T1, from the white surface outwards to the "
        "cerebrospinal fluid or, in a closed sulcus, to where the two banks meet, and was averaged over each "
        "region.");
  }

  void describe_maps() {
    if (!run_.save.standard_space || !result_.anatomy || !result_.anatomy->standard_space) return;
    const StandardSpace& space = *result_.anatomy->standard_space;
    say("The tissue maps were resampled into {} space at {:g} mm, with and without modulation by the "
        "Jacobian "
        "determinant.",
        space.name, space.grid.spacing_mm[0]);
  }

  const Run& run_;
  const Result& result_;
  std::vector<std::string> sentences_;
  std::vector<std::string> references_;
};

}  // namespace

std::string methods_section(const Run& run) { return MethodsWriter(run).section(); }

}  // namespace mixel::report
