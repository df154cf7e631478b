#include "cli/page/plot.hpp"

#include <utf8.h>

#include <algorithm>
#include <cmath>

namespace recsys::cli {
namespace {

// The picture, and the frame of the data within it.
constexpr double kWidth = 520, kHeight = 330;
constexpr double kLeft = 58, kRight = 508, kTop = 12, kBottom = 272;

// From values to places in the picture.
struct Scale {
  double operator()(double value) const { return std::lerp(start, end, (value - low) / (high - low)); }

  double low, high, start, end;
};

// 1, 2 or 5 times a power of ten, such that up to six steps cover `range`.
double round_step(double range) {
  const double least = range / 6;
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

// The scale of the values, which ends on round numbers, and the step between its ticks.
std::pair<Scale, double> fit_values(const Plot& plot) {
  double low = INFINITY;
  double high = 0;
  for (const Plot::Series& series : plot.series) {
    for (const Plot::Point& point : series.points) {
      low = std::min(low, point.y - point.margin);
      high = std::max(high, point.y + point.margin);
    }
  }
  low = std::clamp(low, 0.0, high);
  if (high - low < 1e-9) high = low + 1;
  const double step = round_step(high - low);
  return {{step * std::floor(low / step), step * std::ceil(high / step), kBottom, kTop}, step};
}

Html draw_axes(const Plot& plot, const Scale& x, const Scale& y, double step) {
  Html axes;
  const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(step) - 1e-9)));
  for (long i = 0; i <= std::lround((y.high - y.low) / step); ++i) {
    const double value = y.low + i * step;
    axes += html(R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text class="end" x="{3}" y="{4:.1f}">{5:.{6}f}</text>)",
                 kLeft, y(value), kRight, kLeft - 8, y(value) + 4, value, decimals);
  }
  for (const Plot::Tick& tick : plot.ticks) {
    axes += html(R"(<path class="axis" d="M{0:.1f} {1}v5"/><text x="{0:.1f}" y="{2}">{3}</text>)"
                 R"(<text class="detail" x="{0:.1f}" y="{4}">{5}</text>)",
                 x(tick.x), kBottom, kBottom + 19, tick.label, kBottom + 32, tick.detail);
  }
  axes += html(R"(<path class="axis" d="M{} {}H{}"/><text x="{}" y="{}">{}</text>)", kLeft, kBottom, kRight,
               (kLeft + kRight) / 2, kHeight - 6, plot.x_title);
  axes += html(R"svg(<text transform="translate(11 {}) rotate(-90)">{}</text>)svg", (kTop + kBottom) / 2, plot.y_title);
  return axes;
}

Html draw_series(const Plot::Series& series, const Scale& x, const Scale& y) {
  Html line;
  Html marks;
  for (const Plot::Point& point : series.points) {
    line += html("{:.1f},{:.1f} ", x(point.x), y(point.y));
    marks += html(R"(<path class="interval" d="M{0:.1f} {2:.1f}V{3:.1f}M{0:.1f} {1:.1f}H{4:.1f}"/>)"
                  R"(<circle cx="{0:.1f}" cy="{1:.1f}" r="4.5"><title>{5}</title></circle>)",
                  x(point.x), y(point.y), y(std::max(y.low, point.y - point.margin)), y(point.y + point.margin),
                  x(point.x + point.reach), point.tip);
  }
  return html(R"(<g class="{}"><polyline points="{}"/>{}</g>)", series.colour, line, marks);
}

// Finds each label a corner of its point where it covers no other label, and no point or reach.
class Labeller {
 public:
  Labeller(const Plot& plot, const Scale& x, const Scale& y) : x_(x), y_(y) {
    for (const Plot::Series& series : plot.series) {
      for (const Plot::Point& point : series.points) {
        taken_.push_back({x(point.x) - 4, x(point.x + point.reach) + 4, y(point.y) - 3, y(point.y) + 3});
      }
    }
  }

  // Nothing where there is no room: the legend and the tip still name the point.
  Html draw(const Plot::Series& series) {
    constexpr double kLetter = 6.8;
    constexpr double kLine = 13;
    constexpr double kGap = 7;
    if (series.label.empty() || series.points.empty()) return {};
    const double width = kLetter * utf8::distance(series.label.begin(), series.label.end());
    const double x = x_(series.points.back().x);
    const double y = y_(series.points.back().y);
    for (const double top : {y - 4 - kLine, y - kLine / 2, y + 4, y - 4 - 2 * kLine, y + 4 + kLine}) {
      for (const bool is_right : {true, false}) {
        const double left = is_right ? x + kGap : x - kGap - width;
        const Box box{left, left + width, top, top + kLine};
        if (!is_free(box)) continue;
        taken_.push_back(box);
        return html(R"(<text class="label {} {}" x="{:.1f}" y="{:.1f}">{}</text>)", is_right ? "start" : "end",
                    series.colour, is_right ? box.left : box.right, box.bottom - 3, series.label);
      }
    }
    return {};
  }

 private:
  struct Box {
    double left, right, top, bottom;
  };

  bool is_free(const Box& box) const {
    const auto overlaps = [&](const Box& other) {
      return box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
    };
    return box.left >= kLeft && box.right <= kWidth && box.top >= 0 && box.bottom <= kBottom &&
           std::ranges::none_of(taken_, overlaps);
  }

  Scale x_, y_;
  std::vector<Box> taken_;
};

}  // namespace

Html Plot::draw() const {
  const Scale x{left, right, kLeft, kRight};
  const auto [y, step] = fit_values(*this);
  Html picture = draw_axes(*this, x, y, step);
  for (const Series& one : series) picture += draw_series(one, x, y);
  Labeller labeller(*this, x, y);
  for (const Series& one : series) picture += labeller.draw(one);
  return html(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{} against {}">{}</svg>)", kWidth, kHeight, y_title,
              x_title, picture);
}

}  // namespace recsys::cli
