#pragma once

#include <cstddef>
#include <vector>

#include "mixel/result.hpp"

// From mixel's classes to FAST's.
namespace mixel::fast {

/// The indices of `means` from the lowest mean to the highest, or the other way.
std::vector<std::size_t> order_of(const std::vector<double>& means, bool falling);

/// Renumbers the classes by their means in the first channel.
void sort_classes(Result& result, bool falling);

/// Turns CSF, GM and WM into CSF and brain.
void join_grey_and_white(Result& result);

}  // namespace mixel::fast
