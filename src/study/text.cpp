#include "study/text.hpp"

#include <boost/locale/encoding_utf.hpp>
#include <fstream>
#include <sstream>

#include "support/checksum.hpp"

namespace mixel::study {

bool is_utf8(const std::string& text) { return boost::locale::conv::utf_to_utf<char>(text) == text; }

std::string digest(std::string_view text) { return support::Checksum().add(text.data(), text.size()).text(); }

std::string file_text(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace mixel::study
