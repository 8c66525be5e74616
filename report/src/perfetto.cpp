#include "tenure/report/perfetto.h"

#include "tenure/report/json.h"
#include "tenure/report/output_file.h"

#include <fmt/core.h>

#include <utility>

namespace tenure::report {
namespace {

std::string jsonString(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string microseconds(std::uint64_t nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

} // namespace

PerfettoWriter::PerfettoWriter(const std::string &path) : path_(path), file_(path) {
  file_ << "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n";
}

void PerfettoWriter::write(std::string_view name, std::string_view fields, Instant at,
                           const Details &details, std::string arguments) {
  for (const auto &[key, value] : details)
    arguments += fmt::format(R"({}"{}":{})", arguments.empty() ? "" : ",", key, jsonString(value));
  file_ << fmt::format(R"({}{{"name":{},{},"pid":{},"tid":{},"ts":{},"args":{{{}}}}})",
                       std::exchange(separator_, ","), jsonString(name), fields, at.process,
                       at.thread, microseconds(at.nanoseconds), arguments)
        << '\n';
}

void PerfettoWriter::call(std::string_view name, Instant start, std::uint64_t nanoseconds,
                          std::uint64_t line, const Details &details) {
  write(name, R"("ph":"X","cat":"call","dur":)" + microseconds(nanoseconds), start, details,
        fmt::format(R"("line":{})", line));
}

void PerfettoWriter::life(std::string_view kind, const std::string &label, bool begins, Instant at,
                          const Details &details) {
  write(kind,
        fmt::format(R"("ph":"{}","cat":"life","id2":{{"local":{}}})", begins ? 'b' : 'e',
                    jsonString(label)),
        at, details);
}

void PerfettoWriter::mark(const Finding &finding, Instant at) {
  write(id(finding.rule), R"("ph":"i","cat":"finding")", at, {{"finding", describe(finding)}});
}

void PerfettoWriter::finish() {
  if (!(file_ << "]}\n" << std::flush))
    cannotWrite(path_);
}

} // namespace tenure::report
