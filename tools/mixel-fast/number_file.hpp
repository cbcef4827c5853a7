#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace mixel::fast {

/// The `count` finite numbers of a text file. Throws InputError, which says that it should hold `expected`.
std::vector<double> read_numbers(const std::filesystem::path& file, std::size_t count,
                                 const std::string& expected);

}  // namespace mixel::fast
