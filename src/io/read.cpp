#include "mixel/io/read.hpp"

#include <fstream>
#include <system_error>

#include "io/dicom_read.hpp"
#include "io/dicom_scan.hpp"
#include "io/file_names.hpp"
#include "io/input_stream.hpp"
#include "io/itk_read.hpp"
#include "io/nifti_read.hpp"
#include "io/text.hpp"
#include "support/path_text.hpp"

namespace mixel::io {
namespace {

/// git-annex and Git LFS leave a dangling link or a short pointer in place of a file's content.
void refuse_unfetched(const std::filesystem::path& path) {
  std::error_code error;
  std::string pointer;
  if (!exists(path, error)) {
    pointer = support::generic_text_of(read_symlink(path, error));
  } else if (is_regular_file(path, error) && file_size(path, error) < 1024) {
    std::getline(std::ifstream(path), pointer);
  }
  if (pointer.find("/annex/objects/") != std::string::npos)
    throw InputError("not_fetched",
                     "its content has not been fetched. Run 'datalad get' or 'git annex get' on it");
  if (pointer.starts_with("version https://git-lfs"))
    throw InputError("not_fetched", "its content has not been fetched. Run 'git lfs pull'");
}

Volume read_any(const std::filesystem::path& path, const ReadOptions& options) {
  if (std::error_code ignored; is_directory(path, ignored)) return read_dicom(path, options);
  refuse_unfetched(path);
  open_input(path);
  const auto name = parse_volume_name(path);
  if (!name && looks_like_dicom(path)) {
    // A disc may show it as "dicomdir" or "DICOMDIR;1".
    const bool is_index = support::lower_case(support::text_of(path.filename())).starts_with("dicomdir");
    return read_dicom(is_index ? path.parent_path() / "." : path, options);
  }
  if (!name) {
    throw InputError(
        "unknown_format",
        "its format is unknown. Give NIfTI (.nii, .nii.gz), Analyze (.hdr, .img), MGH (.mgz, .mgh), "
        "NRRD (.nrrd, .nhdr), MetaImage (.mha, .mhd) or a DICOM folder");
  }
  if (!name->needs_itk()) return read_nifti(path, *name, options.cancel);
  return read_nrrd_or_metaimage(path, name->kind, options.cancel);
}

template <class Work>
auto naming(const std::filesystem::path& path, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(error.code(), text("cannot read ", in_quotes(path), ": ", error.what()));
  } catch (const std::filesystem::filesystem_error& error) {
    throw InputError("cannot_read", text("cannot read ", in_quotes(path), ": ", error.code().message()));
  }
}

}  // namespace

Volume read_volume(const std::filesystem::path& path, const ReadOptions& options) {
  return naming(path, [&] { return read_any(path, options); });
}

std::vector<Series> list_series(const std::filesystem::path& folder, const CancelToken& cancel) {
  return naming(folder, [&] { return survey_series(files_under(folder, cancel), 1, cancel).series; });
}

}  // namespace mixel::io
