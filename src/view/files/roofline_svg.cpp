#include <array>
#include <map>

#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

#include "base/format.hpp"
#include "tables/wording/number_text.hpp"
#include "view/files/report_files.hpp"

namespace ridge {
namespace {

constexpr double kLeft = 70;
constexpr double kTop = 50;
constexpr double kRight = 770;
constexpr double kBottom = 530;
constexpr double kLegendLeft = 795;
constexpr double kLineHeight = 19;

// Told apart with any kind of colour vision, and by shape as well.
constexpr std::array<std::string_view, 4> kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7"};
constexpr std::array<std::string_view, 4> kShapes{"m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
                                                  "m-4.5-4.5h9v9h-9z", "m0-6l6 10h-12z",
                                                  "m0-6l6 6l-6 6l-6-6z"};

// Character references for all but plain ASCII, which no byte in a kernel's name can break out of.
std::string Escaped(std::string_view text) {
  std::string escaped;
  for (rapidjson::MemoryStream stream(text.data(), text.size()); stream.Tell() < text.size();) {
    unsigned c = 0;
    const bool is_xml =
        rapidjson::UTF8<>::Decode(stream, &c) && c >= ' ' && c != 0xFFFE && c != 0xFFFF;
    if (!is_xml) c = '?';
    const bool is_plain = c <= '~' && c != '<' && c != '>' && c != '&';
    escaped += is_plain ? std::string(1, static_cast<char>(c)) : Format("&#{};", c);
  }
  return escaped;
}

class Picture {
 public:
  explicit Picture(const RooflinePlot& plot) : plot_(plot) {}

  std::string Draw() && {
    svg_ =
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1120 580" width="1120" )"
        R"(font-family="sans-serif" font-size="12" fill="#222">)"
        "\n"
        R"(<defs><marker id="head" viewBox="0 0 10 10" refX="16" refY="5" markerWidth="7" )"
        R"(markerHeight="7" orient="auto"><path d="M0 0L10 5L0 10z" fill="#555"/></marker></defs>)"
        "\n"
        R"(<rect width="1120" height="580" fill="white"/>)"
        "\n";
    Text({kLeft, 30}, plot_.title, R"(font-size="16" font-weight="bold")");
    DrawAxes();
    for (const PlotRoof& roof : plot_.roofs) DrawRoof(roof);
    const std::map<size_t, std::pair<PlotPoint, PlotPoint>> spans = Spans();
    for (const auto& [entry, span] : spans) Line(span.first, span.second, R"(stroke="#999")");
    std::for_each(plot_.marks.rbegin(), plot_.marks.rend(),
                  [&](const auto& mark) { DrawMark(mark); });
    for (const auto& [entry, span] : spans) DrawKey(plot_.legend[entry].key, span.second);
    DrawLegend();
    return std::move(svg_) + "</svg>\n";
  }

 private:
  [[nodiscard]] PlotPoint Pixel(PlotPoint point) const {
    const auto& [low, high] = std::tie(plot_.lowest, plot_.highest);
    return {std::lerp(kLeft, kRight, (point.x - low.x) / (high.x - low.x)),
            std::lerp(kBottom, kTop, (point.y - low.y) / (high.y - low.y))};
  }

  void Text(PlotPoint at, std::string_view text, std::string_view style = "") {
    if (text.empty()) return;
    svg_ +=
        Format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", at.x, at.y, style, Escaped(text));
  }

  void Line(PlotPoint from, PlotPoint to, std::string_view style) {
    svg_ += Format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" {}/>\n", from.x, from.y, to.x, to.y,
                   style);
  }

  void Shape(PlotPoint at, size_t level, bool is_hollow) {
    const std::string_view colour = kColours[level % kColours.size()];
    svg_ += Format("<path d=\"M{:.1f} {:.1f}{}\" stroke=\"{}\" fill=\"{}\"/>\n", at.x, at.y,
                   kShapes[level % kShapes.size()], colour, is_hollow ? "white" : colour);
  }

  void DrawAxes() {
    constexpr std::string_view kGrid = R"(stroke="#e4e4e4")";
    for (double power = plot_.lowest.x; power <= plot_.highest.x; ++power) {
      const double x = Pixel({power, 0}).x;
      Line({x, kTop}, {x, kBottom}, kGrid);
      Text({x, kBottom + 18}, PowerOfTenText(power), R"(text-anchor="middle")");
    }
    for (double power = plot_.lowest.y; power <= plot_.highest.y; ++power) {
      const double y = Pixel({0, power}).y;
      Line({kLeft, y}, {kRight, y}, kGrid);
      Text({kLeft - 8, y + 4}, PowerOfTenText(power), R"(text-anchor="end")");
    }
    Text({(kLeft + kRight) / 2, kBottom + 40}, "Operations per byte", R"(text-anchor="middle")");
    Text({-(kTop + kBottom) / 2, 20}, "Giga-operations per second",
         R"svg(text-anchor="middle" transform="rotate(-90)")svg");
  }

  // Takes the room for a label, unless another has it.
  bool Claim(PlotPoint start, size_t characters) {
    const double end = start.x + 7 * static_cast<double>(characters);
    const bool is_taken = std::ranges::any_of(labels_, [&](const auto& label) {
      return std::abs(label[2] - start.y) < 12 && label[0] < end && start.x < label[1];
    });
    if (!is_taken) labels_.push_back({start.x, end, start.y});
    return !is_taken;
  }

  void DrawRoof(const PlotRoof& roof) {
    const PlotPoint from = Pixel(roof.from);
    const PlotPoint to = Pixel(roof.to);
    const std::string_view colour = roof.level ? kColours[*roof.level % kColours.size()] : "#444";
    Line(from, to, Format(R"(stroke="{}" stroke-width="1.5")", colour));
    if (roof.level) return;
    const double width = 7 * static_cast<double>(roof.label.size());
    PlotPoint at{to.x - 4, to.y - 5};
    while (!Claim({at.x - width, at.y}, roof.label.size())) at.x -= width / 4;
    Text(at, roof.label, R"(text-anchor="end")");
  }

  // A kernel's marks lie on one horizontal line: for each entry, the pixels at its two ends.
  [[nodiscard]] std::map<size_t, std::pair<PlotPoint, PlotPoint>> Spans() const {
    std::map<size_t, std::pair<PlotPoint, PlotPoint>> spans;
    for (const PlotMark& mark : plot_.marks) {
      const PlotPoint at = Pixel(mark.at);
      auto& [left, right] = spans.try_emplace(mark.entry, at, at).first->second;
      left.x = std::min(left.x, at.x);
      right.x = std::max(right.x, at.x);
    }
    return spans;
  }

  void DrawMark(const PlotMark& mark) {
    const PlotPoint at = Pixel(mark.at);
    if (mark.before) {
      const PlotPoint before = Pixel(*mark.before);
      if (std::hypot(at.x - before.x, at.y - before.y) > 12) {
        Line(before, at, R"svg(stroke="#555" marker-end="url(#head)")svg");
      }
      Shape(before, mark.level, true);
    }
    Shape(at, mark.level, false);
    labels_.push_back({at.x - 5, at.x + 5, at.y + 4});
  }

  void DrawKey(const std::string& key, PlotPoint at) {
    for (const PlotPoint offset :
         {PlotPoint{7, 4}, {-3, 18}, {-3, -9}, {7, 17}, {7, -9}, {22, 4}, {37, 4}}) {
      const PlotPoint start{at.x + offset.x, at.y + offset.y};
      if (Claim(start, key.size())) return Text(start, key);
    }
  }

  void DrawLegend() {
    double y = kTop + 8;
    for (size_t level = 0; level < plot_.levels.size(); ++level, y += kLineHeight) {
      Shape({kLegendLeft + 8, y - 4}, level, false);
      Text({kLegendLeft + 26, y}, plot_.level_keys[level]);
    }
    for (const PlotEntry& entry : plot_.legend) {
      y += kLineHeight;
      Text({kLegendLeft + 18, y}, entry.key, R"(text-anchor="end" font-weight="bold")");
      Text({kLegendLeft + 26, y}, entry.text);
    }
    Text({kLegendLeft, kBottom}, plot_.data_sheet_legend, R"(fill="#666")");
    Text({kLegendLeft, kBottom + kLineHeight}, plot_.estimate_legend, R"(fill="#666")");
  }

  const RooflinePlot& plot_;
  std::string svg_;
  std::vector<std::array<double, 3>> labels_;  // Left, right and baseline of each.
};

}  // namespace

std::string RooflineSvg(const RooflinePlot& plot) { return Picture(plot).Draw(); }

}  // namespace ridge
