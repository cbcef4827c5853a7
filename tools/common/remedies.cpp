#include "common/remedies.hpp"

#include <cstdlib>
#include <map>

namespace mixel::cli {
namespace {

constexpr const char* own_mask =
    "Pass a brain mask with --mask FILE, or use --mask nonzero to segment the image as it is.";
constexpr const char* better_mask = "Check the mask, and if it is wrong pass a better one with --mask FILE.";

const std::map<std::string_view, const char*> remedies{
    {"choose_series", "Give its index with --series N, or use --series number:N or --series name:GLOB."},
    {"series_count", "Give --series once for each DICOM folder."},
    {"output_exists", "Choose another name, or overwrite with --force."},
    {"needs_atlas",
     "Leave mni, parcels and thickness out of --save, or leave out --atlas none, --priors and --classes."},
    {"needs_lesions", "Leave filled out of --save, or give --lesions auto or --lesions FILE."},
    {"needs_three_classes", "Leave out --classes, or leave out --label-order and --fmriprep."},
    {"unfit_for_fmriprep", "Leave out --label-order and --contrast, or leave out --fmriprep."},

    {"no_brain_found", own_mask},
    {"not_a_head", "To choose another, use --mask FILE or --mask nonzero."},
    {"not_a_brain", "For an animal or a test object, give --atlas none."},
    {"implausible_mask", better_mask},
    {"brain_too_large",
     "To have the brain extracted, use --mask auto; or pass a better mask with --mask FILE."},
    {"mask_cuts_brain", "Pass a better mask with --mask FILE, or give an unstripped scan without one."},
    {"mask_too_wide", "Pass a tighter mask with --mask FILE, or use --mask auto."},
    {"contrast_contradicted", "Leave out --contrast to have it recognised."},
    {"channel_not_aligned", "Give --align auto to correct that."},
    {"not_one_head", "To trust their headers all the same, give --align none."},

    {"corrections_misplaced",
     "Give --corrections a file that was drawn on this scan's first image and was not resampled."},
    {"unknown_correction",
     "Corrections may hold 0, 255 and the codes that a result lists in PREFIX_desc-aseg_dseg.tsv."},
    {"corrections_need_atlas",
     "Leave out --atlas none, --priors and --classes, or segment the scan without its corrections."},

    {"cannot_align", "If it is already aligned, give --align none."},
    {"no_overlap", "To have it aligned, leave out --align none."},
    {"zeros_left_out", "If they are values, give --count-zeros."},
    {"no_structures", "Segment the scan again, without --atlas none, --priors and --classes."},

    {"no_device", "To use the reference, give --device reference."},
    {"device_unfit", "Choose another --device."},
    {"device_failed", "See 'mixel devices', or choose another --device."},
    {"device_reset", "Try a lower --chunk-ms or --memory-mb, or another --device."},
    {"device_too_small", "Choose a --device with more memory."},
    {"memory_cap", "Raise --memory-mb, or choose a --device with more memory."},
    {"out_of_device_memory", "Or set a lower cap on device memory with --memory-mb."},

    {"no_scan_of_contrast", "Choose another kind with --contrast."},
    {"other_contrast", "Give each contrast its own output folder, or replace them with --force."},
    {"foreign_file", "Move it, choose another folder, or replace it with --force."},
    {"out_of_host_memory", "Allow the job more, or lower --jobs."},
};

}  // namespace

std::string with_remedy(std::string_view code, const std::string& message) {
  // The Python package's launcher knows how that installation gets a driver.
  if (const char* command = std::getenv("MIXEL_DRIVER_COMMAND"); command != nullptr && code == "no_device") {
    return message + "\nTo run on the CPU: " + command;
  }
  const auto remedy = remedies.find(code);
  if (remedy == remedies.end()) return message;
  const bool has_list = message.find('\n') != std::string::npos;
  const bool is_open = !message.ends_with('.') && !message.ends_with(':');
  return message + (has_list ? "\n" : is_open ? ". " : " ") + remedy->second;
}

}  // namespace mixel::cli
