#pragma once

#include <string>
#include <vector>

#include "cli/page/html.hpp"

namespace recsys::cli {

// A chart of measured values with their intervals. The vertical axis is made to fit them.
struct Plot {
  struct Tick {
    double x;
    std::string label;
    std::string detail;  // a second line
  };
  struct Point {
    double x;
    double y;
    double margin = 0;  // above and below
    double reach = 0;   // to the right
    std::string tip;
  };
  // Its points are joined by a line.
  struct Series {
    std::string colour;  // a class of the style sheet
    std::string label;   // beside the last point, unless it is empty
    std::vector<Point> points;
  };

  Html draw() const;

  std::string x_title, y_title;
  double left = 0, right = 1;
  std::vector<Tick> ticks;
  std::vector<Series> series;
};

}  // namespace recsys::cli
