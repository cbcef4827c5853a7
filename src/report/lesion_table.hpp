#pragma once

#include <string>
#include <vector>

#include "mixel/anatomy.hpp"
#include "report/json.hpp"

// The lesions one by one, in each of the forms that they are saved in.
namespace mixel::report {

/// Tab-separated, with BIDS's "n/a" for what is unset.
std::string lesion_table(const std::vector<Lesion>& lesions);

/// Of the first thousand.
Json lesions_json(const std::vector<Lesion>& lesions);
/// Throws Json::exception if it is not what lesions_json() gives.
std::vector<Lesion> lesions_from(const Json& list);

/// The number and the volume at each site. It is empty if no lesion has a site.
std::string html_lesion_sites(const std::vector<Lesion>& lesions);

}  // namespace mixel::report
