#include "trace_analyzer.h"

#include "line_reader.h"
#include "tenure/checker/session.h"
#include "tenure/report/output_file.h"

#include <algorithm>

namespace tenure::checker {
namespace {

/// What people put where they have cut lines out: "...", "[...]", "<snip>" and the like.
bool marksACut(std::string_view line) {
  constexpr std::string_view around = " \t[]()<>-#/";
  line.remove_prefix(std::min(line.find_first_not_of(around), line.size()));
  line = line.substr(0, line.find_last_not_of(around) + 1);
  const auto isDots = [&](std::string_view dots) {
    return line.starts_with(dots) &&
           (line.ends_with(dots) || line.find("lines") != std::string_view::npos);
  };
  return isDots("...") || isDots("\xE2\x80\xA6") || line == "snip" || line == "snipped" ||
         line == "truncated";
}

} // namespace

TraceAnalyzer::TraceAnalyzer(const ReportOptions &outputs, const std::string &title)
    : outputs_(outputs) {
  if (!outputs.report.empty())
    page_.emplace(outputs.report, title);
  if (!outputs.perfetto.empty())
    perfetto_.emplace(outputs.perfetto);
}

std::unique_ptr<Validator> TraceAnalyzer::validator(std::uint64_t process,
                                                    Validator::Options options) {
  auto validator = std::make_unique<Validator>(
      [this, process](const Diagnostic &diagnostic) {
        if (diagnostics_.add(diagnostic, process).times == 1)
          offending_.insert(current_->site.position);
        return current_->waived;
      },
      options);
  if (options.midway) {
    CallRecord unseen{.effect = Effect::Start, .ok = true};
    validator->end(unseen);
  }
  return validator;
}

void TraceAnalyzer::begin(Validator &validator, CallRecord &call) {
  checked_.calls += std::string_view(call.site.function).ends_with("(each)") ? 0U : 1U;
  current_ = &call;
  validator.begin(call);
}

void TraceAnalyzer::end(Validator &validator, CallRecord &call) {
  current_ = &call;
  setResult(call, call.result);
  if (!call.refusal && !call.result.empty())
    validator.end(call);
  write(call);
}

void TraceAnalyzer::exit(Validator &validator, CallRecord call) {
  current_ = &call;
  call.site.function = "exit";
  call.results = validator.exit();
  call.result = success;
  call.ok = true;
  write(call);
}

void TraceAnalyzer::write(const CallRecord &call) {
  const bool newFinding = offending_.erase(call.site.position) != 0;
  if (page_)
    page_->add(call, newFinding);
  if (perfetto_)
    perfetto_->add(call, newFinding);
}

void TraceAnalyzer::addFinding(RecordedFinding recorded, std::uint64_t line) {
  if (!recorded.finding.events.empty())
    recorded.finding.events.front().line = line;
  recorded_.push_back(std::move(recorded));
}

void TraceAnalyzer::note(std::string_view topic, std::string text) {
  if (std::ranges::count(topics_, topic) != 0)
    return;
  topics_.push_back(topic);
  checked_.notes.push_back(std::move(text));
}

CheckResult TraceAnalyzer::finish() {
  FindingSet ofAccesses;
  for (RecordedFinding &recorded : recorded_)
    ofAccesses.add(stacks.withStacks(std::move(recorded)));
  std::vector<Finding> all = std::move(ofAccesses.findings);
  for (const auto &[diagnostic, process, times, suppressed] : diagnostics_.entries()) {
    Finding finding{
        .rule = diagnostic.rule, .message = diagnostic.message, .process = process, .times = times};
    for (const auto &[text, site] : diagnostic.notes)
      finding.events.push_back(
          {text, site.function, site.thread, site.position, stacks.frames(site.stack), {}});
    all.push_back(std::move(finding));
  }
  checked_.suppressed += std::erase_if(
      all, [&](const Finding &each) { return isSuppressed(each, outputs_.suppressions); });
  checked_.findings = std::move(all);
  if (page_)
    page_->finish(checked_);
  if (perfetto_)
    perfetto_->finish(checked_.findings);
  return std::move(checked_);
}

CheckResult checkTrace(const std::string &path, const ReportOptions &outputs,
                       const std::string &title) {
  LineReader lines(path);
  report::checkOutput(outputs.report, path);
  report::checkOutput(outputs.report, outputs.perfetto);
  report::checkOutput(outputs.perfetto, path, report::Format::Perfetto);
  while (lines.next() && !isRecord(lines.text()) && !isOffloadText(lines.text())) {
  }
  if (!isRecord(lines.text()) && !isOffloadText(lines.text()) && title.empty())
    throw Error(Errc::InvalidArgument,
                lines.name() + ": it has no calls: expected what 'tenure run --trace' writes, or "
                               "the '---> ol...' lines that OFFLOAD_TRACE=1 prints");
  TraceAnalyzer analyzer(outputs, title.empty() ? lines.name() : title);
  const std::unique_ptr<TraceReader> reader = isOffloadText(lines.text()) && !isRecord(lines.text())
                                                  ? offloadTextReader(analyzer)
                                                  : recordReader(analyzer, lines.name());
  for (bool more = !lines.text().empty(); more; more = lines.next()) {
    if (lines.number() % 65'536 == 0 && outputs.progress)
      outputs.progress(lines.number());
    if (lines.text().size() < 80 && marksACut(lines.text()) && !isOffloadText(lines.text()))
      reader->gap(lines.number());
    else
      reader->read(lines.line(), lines.number());
  }
  reader->finish();
  return analyzer.finish();
}

} // namespace tenure::checker
