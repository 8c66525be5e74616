// A run as the report page shows it: what each thread did, in order, and how long each object
// lived.
#pragma once

#include "tenure/report/finding.h"

#include <map>

namespace tenure::report {

struct Timeline {
  struct Row {
    /// Its line in the trace or the scenario.
    std::string number;
    std::string lane, text;
    /// Why it failed, if it did.
    std::string error;
    /// It is a scenario's step, and not one of the step's calls.
    bool isStep = false;
    /// Rows before it are left out.
    bool afterGap = false;
  };

  struct Life {
    std::string label, address;
    /// Empty if that was not seen.
    std::optional<Position> begins, ends;
    std::vector<Position> uses;
    /// The earlier life at the same address.
    std::optional<std::size_t> follows;
  };

  std::string title;
  std::vector<std::string> notes;
  std::vector<Finding> findings;
  std::map<Position, Row> rows;
  std::vector<Life> lives;
};

/// Writes one page that needs no other file and runs no script. Throws `Error` if it cannot.
void writePage(const std::string &path, std::string_view title,
               std::span<const Timeline> timelines);

} // namespace tenure::report
