#pragma once

#include <string>
#include <string_view>
#include <vector>

// The parts that mixel's pages share. A parameter named `text` is escaped here; one named `html` is not.
namespace mixel::report {

/// Safe between tags and in a quoted attribute, in HTML and SVG. Bytes that are not UTF-8 are dropped.
std::string escape(std::string_view text);

/// A self-contained page that runs no script and loads nothing. The shared style has the classes `columns`
/// (sections side by side), `caption` and `warnings`; `css` adds to it.
std::string html_page(std::string_view title_text, std::string_view subtitle_text, std::string_view body_html,
                      std::string_view css = "");

std::string html_section(std::string_view heading_text, std::string_view body_html);
std::string html_caption(std::string_view text);

/// A box that lists the warnings, or says that there are none.
std::string html_warnings(const std::vector<std::string>& texts);

/// `alignment` has an 'l' or an 'r' for each column. `heading_texts` may be empty.
std::string html_table(const std::vector<std::string>& heading_texts,
                       const std::vector<std::vector<std::string>>& rows_html, std::string_view alignment);

/// A square of colour before a name, for a legend.
std::string html_swatch(std::string_view colour, std::string_view text);

}  // namespace mixel::report
