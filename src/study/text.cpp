#include "study/text.hpp"

#include <utf8proc.h>

#include <boost/locale/encoding_utf.hpp>
#include <cstdlib>
#include <memory>

#include "support/checksum.hpp"
#include "support/readable.hpp"

namespace mixel::study {
namespace {

std::string normalised(const std::string& text, utf8proc_uint8_t* (*form)(const utf8proc_uint8_t*)) {
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> result(
      form(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), std::free);
  return result ? reinterpret_cast<const char*>(result.get()) : text;
}

}  // namespace

bool is_utf8(const std::string& text) { return boost::locale::conv::utf_to_utf<char>(text) == text; }

std::string composed(const std::string& text) { return normalised(text, utf8proc_NFC); }
std::string decomposed(const std::string& text) { return normalised(text, utf8proc_NFD); }
std::string as_shown(const std::string& text) { return composed(support::readable(text)); }

std::string digest(std::string_view text) { return support::Checksum().add(text.data(), text.size()).text(); }

std::string file_text(const std::filesystem::path& file, std::size_t limit_mib) {
  try {
    return support::read_text_file(file, limit_mib);
  } catch (const InputError& error) {
    if (is_too_large(error)) throw;
    return "";
  }
}

std::string_view trimmed(std::string_view text, std::string_view padding) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : {" ", "\t", "\xC2\xA0", "\xEF\xBB\xBF", "\xE2\x80\x8B"}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
    while (!text.empty() && padding.find(text.front()) != std::string_view::npos) text.remove_prefix(1);
    while (!text.empty() && padding.find(text.back()) != std::string_view::npos) text.remove_suffix(1);
  }
  return text;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find_first_of("\r\n", start), text.size());
    lines.push_back(text.substr(start, end - start));
    if (text.compare(end, 2, "\r\n") == 0) ++end;
  }
  return lines;
}

}  // namespace mixel::study
