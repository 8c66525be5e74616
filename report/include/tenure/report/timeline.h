// A run as the report page shows it: what each thread did, in order, and how long each object
// lived.
#pragma once

#include "tenure/report/finding.h"
#include "tenure/validation/call_record.h"

#include <functional>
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

/// Adds validated calls to a timeline, and a life for each object that they are about.
class TimelineBuilder {
public:
  /// Gives the number and the lane of a call's row.
  using RowOf = std::function<Timeline::Row(std::uint64_t process, const validation::CallOrigin &)>;

  explicit TimelineBuilder(RowOf rowOf) : rowOf_(std::move(rowOf)) {}

  /// Call it once the tracker has seen the whole run, and so knows where each life ends.
  void add(const validation::CallRecord &call, bool afterGap);
  /// Gives a call a row even if it is never added. `objects` follows the function's name.
  std::optional<Position> pin(std::uint64_t process, const validation::CallOrigin &site,
                              const std::string &objects = "");

  Timeline timeline;

private:
  std::size_t lifeOf(std::uint64_t process, const validation::Ref &object);

  RowOf rowOf_;
  std::map<validation::Ref, std::size_t> lives_;
  /// The latest life at each address of each process.
  std::map<std::pair<std::uint64_t, validation::Address>, std::size_t> latest_;
};

/// Writes one page that needs no other file and runs no script. Throws `Error` if it cannot.
void writePage(const std::string &path, std::string_view title,
               std::span<const Timeline> timelines);

} // namespace tenure::report
