#include "hearing.h"

#include "lines.h"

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

std::vector<mock::Ref> Heard::objects() const {
  std::vector<mock::Ref> objects;
  const auto add = [&](const mock::Ref &object) {
    constexpr std::size_t most = 64;
    if (object && object->kind != HandleKind::Device && objects.size() < most &&
        std::ranges::count(objects, object) == 0)
      objects.push_back(object);
  };
  for (const Deed::Named &named : deed.handles)
    add(named.object);
  std::ranges::for_each(deed.used, add);
  std::ranges::for_each(deed.results, add);
  return objects;
}

std::string Heard::text() const {
  std::string text = deed.site.function;
  if (deed.act != Act::Stop && text != "exit")
    for (const mock::Ref &object : objects())
      text += (std::ranges::count(deed.results, object) != 0 ? " → " : " ") + object->label();
  return text;
}

void Verdict::add(Finding finding, const Outputs &outputs) {
  if (isSuppressed(finding, outputs.suppressions))
    ++suppressed;
  else
    findings.push_back(std::move(finding));
}

Hearing::Hearing(const Outputs &outputs, const std::string &title) : outputs_(outputs) {
  if (!outputs.report.empty())
    artists_.push_back(pageArtist(outputs.report, title));
  if (!outputs.perfetto.empty())
    artists_.push_back(perfettoArtist(outputs.perfetto));
}

std::unique_ptr<Judge> Hearing::judge(std::uint64_t process, Judge::Manner manner) {
  auto judge = std::make_unique<Judge>(
      [this, process](const Breach &breach) {
        tally_.add(breach, process);
        return waiving_;
      },
      manner);
  if (manner.midway) {
    Deed unseen{.act = Act::Start};
    judge->end(unseen, success);
  }
  return judge;
}

void Hearing::begin(Judge &judge, Heard &call) {
  const std::size_t known = tally_.entries().size();
  const bool listed = std::string_view(call.deed.site.function).ends_with("(each)");
  verdict_.calls += listed ? 0 : 1;
  waiving_ = call.waived;
  call.sound = !judge.begin(call.deed).refusal;
  call.isNews = tally_.entries().size() != known;
}

void Hearing::end(Judge &judge, Heard &call) {
  const std::size_t known = tally_.entries().size();
  if (call.sound && !call.result.empty())
    judge.end(call.deed, call.result);
  draw(call, known);
}

void Hearing::exit(Judge &judge, Heard call) {
  const std::size_t known = tally_.entries().size();
  call.deed.site.function = "exit";
  call.deed.results = judge.exit();
  call.result = success;
  draw(call, known);
}

void Hearing::draw(Heard &call, std::size_t known) {
  call.isNews = call.isNews || tally_.entries().size() != known;
  for (const auto &artist : artists_)
    artist->draw(call);
}

void Hearing::note(std::string_view topic, std::string text) {
  if (std::ranges::count(topics_, topic) != 0)
    return;
  topics_.push_back(topic);
  verdict_.notes.push_back(std::move(text));
}

Verdict Hearing::finish() {
  for (const Tally::Entry &entry : tally_.entries())
    verdict_.add(sources.finding(entry), outputs_);
  for (const auto &artist : artists_)
    artist->finish(verdict_);
  return std::move(verdict_);
}

Verdict hear(const std::string &path, const Outputs &outputs, const std::string &title) {
  Lines lines(path);
  report::checkOutput(outputs.report, path);
  report::checkOutput(outputs.perfetto, path);
  while (lines.next() && !isRecord(lines.text()) && !isOffloadText(lines.text())) {
  }
  if (!isRecord(lines.text()) && !isOffloadText(lines.text()) && title.empty())
    throw Error(Errc::InvalidArgument,
                lines.name() + ": it has no calls: expected what 'tenure run --trace' writes, or "
                               "the '---> ol...' lines that OFFLOAD_TRACE=1 prints");
  Hearing hearing(outputs, title.empty() ? lines.name() : title);
  const std::unique_ptr<Reader> reader = isOffloadText(lines.text()) && !isRecord(lines.text())
                                             ? offloadTextReader(hearing)
                                             : recordReader(hearing, lines.name());
  for (bool more = !lines.text().empty(); more; more = lines.next())
    if (lines.text().size() < 80 && marksACut(lines.text()) && !isOffloadText(lines.text()))
      reader->gap(lines.number());
    else
      reader->read(lines.line(), lines.number());
  reader->finish();
  return hearing.finish();
}

Verdict checkTrace(const std::string &path, const Outputs &outputs) {
  return hear(path, outputs, "");
}

} // namespace tenure::checker
