#pragma once

#include <cstddef>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "mixel/error.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

// Whoever includes this needs nlohmann's JSON library.
namespace mixel::support {

/// How deeply arrays and objects may be nested. Copying or comparing a value recurses once for each level.
inline constexpr int json_depth_limit = 64;

/// Follows the parser through a text without keeping any of it, and stops at the first fault. The parser's
/// callback gives the depth too, but takes quadratic time on a long array of objects.
struct JsonCheck final : nlohmann::json::json_sax_t {
  std::string fault;
  int depth = 0;

  bool start_array(std::size_t) override {
    if (++depth > json_depth_limit)
      fault = "its JSON is nested more than " + std::to_string(json_depth_limit) + " levels deep";
    return fault.empty();
  }
  bool end_array() override { return --depth >= 0; }
  bool start_object(std::size_t size) override { return start_array(size); }
  bool end_object() override { return end_array(); }
  bool parse_error(std::size_t byte, const std::string&, const nlohmann::json::exception&) override {
    fault = "it is not valid JSON at byte " + std::to_string(byte);
    return false;
  }

  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool key(string_t&) override { return true; }
};

/// Parses `text`, which came from `path`. Throws an InputError with the code "bad_json" that names the file.
template <class Json = nlohmann::json>
Json parse_json(const std::string& text, const std::filesystem::path& path) {
  if (JsonCheck check; !nlohmann::json::sax_parse(text, &check))
    throw InputError("bad_json", in_quotes(path) + " is damaged: " + check.fault + '.');
  return Json::parse(text);
}

/// Throws as read_text_file() and parse_json() do.
template <class Json = nlohmann::json>
Json read_json_file(const std::filesystem::path& path, std::size_t limit_mib = text_file_limit_mib) {
  return parse_json<Json>(read_text_file(path, limit_mib), path);
}

}  // namespace mixel::support
