#include "report/html.hpp"

#include <fmt/core.h>

#include <boost/locale/encoding_utf.hpp>

#include "mixel/version.hpp"

namespace mixel::report {
namespace {

constexpr std::string_view shared_css = R"(
*{box-sizing:border-box;print-color-adjust:exact}
body{margin:0 auto;padding:24px;max-width:1560px;background:#f3f5f7;color:#1c2530;
font:15px/1.45 system-ui,-apple-system,"Segoe UI",Roboto,sans-serif}
h1{margin:0;font-size:26px;overflow-wrap:anywhere}
h2{margin:0 0 10px;font-size:16px}
header p,footer,.caption{color:#566270}
header p{margin:2px 0 16px;overflow-wrap:anywhere}
footer,.caption{font-size:13px}
.caption{margin:10px 0 0}
a{color:#0072b2}
section{margin-bottom:16px;padding:16px 18px;min-width:0;overflow-x:auto;background:#fff;
border:1px solid #dde2e8;border-radius:8px;break-inside:avoid}
.columns{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(420px,100%),1fr));column-gap:16px}
.warnings{padding:10px 18px;border-color:#e69f00;border-left-width:6px;background:#fff6e0;overflow-wrap:anywhere}
.warnings h2{margin:0}
.warnings ul{margin:4px 0 0;padding-left:20px}
.warnings.none{border-color:#0072b2;background:#eaf4fa}
table{width:100%;border-collapse:collapse;font-variant-numeric:tabular-nums}
th,td{padding:5px 14px 5px 0;text-align:left;vertical-align:top;overflow-wrap:break-word}
th{font-size:13px;font-weight:600;color:#566270}
tr+tr td{border-top:1px solid #e8ecf0}
.r{text-align:right;white-space:nowrap}
.swatch{display:inline-block;width:11px;height:11px;margin-right:6px;border-radius:2px;
box-shadow:inset 0 0 0 1px #0003}
svg{display:block;width:100%;height:auto}
)";

}  // namespace

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char c : boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size())) {
    if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return escaped;
}

std::string html_page(std::string_view title_text, std::string_view subtitle_text, std::string_view body_html,
                      std::string_view css) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width,initial-scale=1">
<title>{0} · mixel</title><style>{1}{2}</style></head><body>
<header><h1>{0}</h1><p>{3}</p></header>
<main>{4}</main>
<footer>Made by mixel {5}.</footer></body></html>
)",
                     escape(title_text), shared_css, css, escape(subtitle_text), body_html, version());
}

std::string html_section(std::string_view heading_text, std::string_view body_html) {
  return fmt::format("<section><h2>{}</h2>{}</section>\n", escape(heading_text), body_html);
}

std::string html_caption(std::string_view text) {
  return fmt::format(R"(<p class="caption">{}</p>)", escape(text));
}

std::string html_warnings(const std::vector<std::string>& texts) {
  if (texts.empty()) return R"(<section class="warnings none"><h2>No warnings</h2></section>)";
  std::string items;
  for (const std::string& text : texts) items += fmt::format("<li>{}</li>", escape(text));
  return fmt::format(R"(<section class="warnings"><h2>{} warning{}</h2><ul>{}</ul></section>)", texts.size(),
                     texts.size() == 1 ? "" : "s", items);
}

std::string html_table(const std::vector<std::string>& heading_texts,
                       const std::vector<std::vector<std::string>>& rows_html, std::string_view alignment) {
  std::string table = "<table>";
  const auto add_row = [&](const std::vector<std::string>& cells, bool heading) {
    table += "<tr>";
    for (std::size_t i = 0; i < cells.size(); ++i) {
      table +=
          fmt::format("<{0}{1}>{2}</{0}>", heading ? "th" : "td",
                      alignment.at(i) == 'r' ? R"( class="r")" : "", heading ? escape(cells[i]) : cells[i]);
    }
    table += "</tr>\n";
  };
  if (!heading_texts.empty()) add_row(heading_texts, true);
  for (const auto& row : rows_html) add_row(row, false);
  return table + "</table>";
}

std::string html_swatch(std::string_view colour, std::string_view text) {
  return fmt::format(R"(<span class="swatch" style="background:{}"></span>{})", escape(colour), escape(text));
}

}  // namespace mixel::report
