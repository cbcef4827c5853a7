#include "mixel/io/read.hpp"

#include <system_error>

#include "io/dicom_read.hpp"
#include "io/dicom_scan.hpp"
#include "io/file_names.hpp"
#include "io/input_stream.hpp"
#include "io/itk_read.hpp"
#include "io/nifti_read.hpp"
#include "io/text.hpp"

namespace mixel::io {
namespace {

Volume read_any(const std::filesystem::path& path, const ReadOptions& options) {
  if (std::error_code ignored; is_directory(path, ignored)) return read_dicom(path, options);
  open_input(path);
  const auto name = parse_volume_name(path);
  if (!name && looks_like_dicom(path)) {
    return read_dicom(path.filename() == "DICOMDIR" ? path.parent_path() / "." : path, options);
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
  return naming(folder, [&] {
    ItkClient itk(cancel);
    return scan_dicom(folder, itk, cancel).series();
  });
}

}  // namespace mixel::io
