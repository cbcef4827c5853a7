#include "mixel/io/read.hpp"

#include "io/file_names.hpp"
#include "io/nifti_read.hpp"
#include "io/text.hpp"

namespace mixel::io {

Volume read_volume(const std::filesystem::path& path, const ReadOptions& options) {
  try {
    const auto name = parse_volume_name(path);
    if (!name || (name->kind != FileKind::nifti && !name->is_pair()))
      throw InputError("it is not a NIfTI file");
    return read_nifti(path, *name, options.cancel);
  } catch (const InputError& error) {
    throw InputError(text("cannot read ", in_quotes(path), ": ", error.what()));
  }
}

}  // namespace mixel::io
