// A run as the report page shows it: what each thread did, in order, and how long each object
// lived.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tenure::checker {

struct Timeline {
  /// Orders the rows.
  using Position = std::uint64_t;

  struct Row {
    /// Its line in the trace or the scenario.
    std::string number;
    std::string lane, text;
    /// Why it failed, if it did.
    std::string error;
    /// A scenario's step, as against a call that it makes.
    bool isStep = false;
    /// Rows before it are left out.
    bool afterGap = false;
  };

  struct Life {
    std::string label, address;
    /// Nothing where it was not seen.
    std::optional<Position> begins, ends;
    std::vector<Position> uses;
    /// The earlier life at the same address.
    std::optional<std::size_t> follows;
  };

  struct Scene {
    std::string title;
    std::optional<Position> position;
    /// A stack, or what a step did.
    std::vector<std::string> lines;
  };

  struct Finding {
    std::string rule, message;
    /// The offending row.
    std::optional<Position> position;
    std::vector<Scene> scenes;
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

} // namespace tenure::checker
