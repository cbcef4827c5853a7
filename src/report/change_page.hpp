#pragma once

#include <string>

#include "report/change_pictures.hpp"

namespace mixel::report {

/// The report on all visits, with what a reader needs first at the top.
std::string change_page(const std::string& title, const Change& change, const MidwayImages& images);

}  // namespace mixel::report
