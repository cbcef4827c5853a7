#include "report/cortex_section.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "report/colours.hpp"
#include "report/hemisphere_views.hpp"
#include "report/html.hpp"
#include "report/picture.hpp"
#include "report/sides.hpp"
#include "support/cortex_figures.hpp"
#include "support/thickness_colours.hpp"

namespace mixel::report {
namespace {

std::string thickness_views(const Run& run) {
  std::string figures;
  for (const HemisphereView& view : hemisphere_views(run.result, run.geometry)) {
    figures +=
        fmt::format(R"(<figure tabindex="0" style="--aspect:{0:.4f}"><svg viewBox="0 0 {1} {2}" role="img" )"
                    R"(aria-label="{3}">{4}</svg><b>{5}</b><b>{6}</b><figcaption>{3}</figcaption></figure>)",
                    double(view.width) / view.height, view.width, view.height, view.name,
                    embedded_jpeg(jpeg(view.pixels, view.width, view.height, 80)),
                    view.faces_left ? 'A' : 'P', view.faces_left ? 'P' : 'A');
  }
  if (figures.empty()) return {};
  std::string ticks;
  for (int mm = support::thinnest_shown_mm; mm <= support::thickest_shown_mm; ++mm)
    ticks += fmt::format("<span>{} mm</span>", mm);
  return fmt::format(
             R"(<div class="mosaic"><div class="slices views">{}</div></div><div class="thickness">{}</div>)",
             figures, ticks) +
         html_caption(
             "The white matter's surface has the colour of the cortex that lies on it, and is grey where "
             "there is none. The cortex is usually thinnest behind the central sulcus and at the back of the "
             "brain. A thick patch with a sharp edge may be dura or a vessel.");
}

/// The lobes or the regions, with left beside right.
class CortexTable {
 public:
  CortexTable(const Anatomy& anatomy, const Thickness* thickness) : anatomy_(anatomy) {
    if (thickness != nullptr) thickness_ = support::thickness_figures(*thickness);
  }

  template <class Part>
  std::vector<std::vector<std::string>> rows(const std::vector<Part>& parts) const {
    std::vector<std::vector<std::string>> all;
    for (const auto& [name, left, right] : by_side(parts)) {
      std::vector<std::string>& row = all.emplace_back(1, escape(name));
      for (const Part* part : {left, right}) {
        if (!thickness_.empty()) row.push_back(part != nullptr ? thickness_of(part->name) : "");
      }
      double ml = 0;
      for (const Part* part : {left, right}) {
        row.push_back(part != nullptr ? fmt::format("{:.1f}", part->volume_ml) : "");
        ml += part != nullptr ? part->volume_ml : 0;
      }
      if (anatomy_.intracranial_ml)
        row.push_back(fmt::format("{:.2f}", 100 * ml / *anatomy_.intracranial_ml));
    }
    return all;
  }

  std::string html(const char* title, std::span<const std::vector<std::string>> rows) const {
    if (rows.empty()) return {};
    std::vector<std::string> headings{title};
    if (!thickness_.empty()) headings.insert(headings.end(), {"Left, mm", "Right, mm"});
    headings.insert(headings.end(), {"Left, ml", "Right, ml"});
    if (anatomy_.intracranial_ml) headings.emplace_back("% of ICV");
    return html_table(headings, {rows.begin(), rows.end()}, "lrrrrr");
  }

  std::string thickness_of(const std::string& name) const {
    const auto found = std::ranges::find(thickness_, name, &RegionThickness::name);
    return found != thickness_.end() && found->mm ? fmt::format("{:.2f}", *found->mm) : "n/a";
  }

 private:
  const Anatomy& anatomy_;
  std::vector<RegionThickness> thickness_;
};

}  // namespace

std::string cortex_section(const Run& run) {
  if (!run.save.wants_parcels() || !run.result.anatomy) return {};
  const Anatomy& anatomy = *run.result.anatomy;
  const Thickness* thickness = run.save.thickness && anatomy.thickness ? &*anatomy.thickness : nullptr;
  const CortexTable table(anatomy, thickness);
  std::string html;
  if (thickness != nullptr) {
    const auto figure = [&](const char* title, const char* name) {
      return fmt::format("<div>{}<strong>{} <small>mm</small></strong></div>", title,
                         table.thickness_of(name));
    };
    html = R"(<div class="volumes">)" + figure("Mean thickness", "mean") + figure("Left", "left") +
           figure("Right", "right") + "</div>" + thickness_views(run);
  } else if (const Notice* reason = support::why_no_thickness(run.result);
             reason != nullptr && run.save.thickness) {
    html = "<p>" + escape(reason->message) + "</p>";
  }
  const auto regions = table.rows(support::cortical_parcels(anatomy));
  const auto lobes = table.rows(anatomy.lobes);
  // The lobes and the first regions share a column, so that two columns are equally long.
  const std::size_t first = (regions.size() - std::min(regions.size(), lobes.size() + 1)) / 2;
  const std::span<const std::vector<std::string>> all(regions);
  if (!regions.empty()) {
    html += fmt::format(R"(<div class="columns tables cortex"><div>{}{}</div>{}</div>)",
                        table.html("Lobe", lobes), table.html("Region", all.first(first)),
                        table.html("Region", all.subspan(first)));
  }
  return html.empty() ? html : html_section("Cortex", html);
}

std::string cortex_css() {
  std::vector<std::string> colours(support::thickness_colours.size());
  std::ranges::transform(support::thickness_colours, colours.begin(), colour_text);
  return fmt::format(R"(
.slices.views{{grid-template-columns:repeat(4,1fr);gap:12px}}
@media(max-width:1100px){{.slices.views{{grid-template-columns:repeat(2,1fr)}}}}
.thickness{{display:flex;justify-content:space-between;max-width:480px;margin:10px auto 0;padding-top:14px;
font-size:13px;background:linear-gradient(90deg,{}) top/100% 12px no-repeat}}
.cortex table+table{{margin-top:12px}}
.cortex td:first-child{{width:36%}}
)",
                     fmt::join(colours, ","));
}

}  // namespace mixel::report
