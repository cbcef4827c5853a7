#include "study/bids.hpp"

namespace mixel::study {

bool is_wanted(const BidsName& name, Contrast contrast) {
  const std::string part = name.entity("part");
  return name.suffix == bids_suffix(contrast) && (part.empty() || part == "part-mag") &&
         name.entity("desc") != "desc-biasfield";
}

std::string derivative_prefix(const BidsName& name) {
  const std::string session = name.entity("ses");
  std::string prefix = name.entities.front() + '/' + (session.empty() ? "" : session + '/') + "anat/";
  for (const std::string& entity : name.entities) {
    // The outputs bring a desc of their own, and a name may have only one.
    if (!entity.starts_with("desc-")) prefix += entity + '_';
  }
  prefix.pop_back();
  return prefix;
}

}  // namespace mixel::study
