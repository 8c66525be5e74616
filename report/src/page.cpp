// The report page. Time runs down a grid: a column for each thread, and then one for each chain of
// objects that held an address.
#include "markup.h"
#include "source_lines.h"
#include "tenure/report/output_file.h"
#include "tenure/report/timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

namespace tenure::report {
namespace {

constexpr std::string_view style =
#include "page_style.inc"
    ;

/// "queue" for "queue#2", and "library" for "library A".
std::string kindOf(const Timeline::Life &life) {
  return escaped(life.label.substr(0, life.label.find_first_of("# ")));
}

std::string note(const std::string &text) {
  return R"(<p class="note">Note: )" + escaped(text) + ".</p>\n";
}

/// The markup of one timeline.
class Section {
public:
  Section(const Timeline &timeline, std::size_t number) : timeline_(timeline), number_(number) {
    for (const auto &[position, row] : timeline.rows) {
      rows_.emplace(position, rows_.size() + 2);
      if (lanes_.emplace(row.lane, lanes_.size() + 2).second)
        headings_ += fmt::format(R"(<div class="lane" style="grid-area:1/{}">{}</div>)",
                                 lanes_.size() + 1, escaped(row.lane));
    }
  }

  std::string text() const {
    std::string text = timeline_.title.empty() ? "" : "<h2>" + escaped(timeline_.title) + "</h2>\n";
    if (timeline_.findings.empty())
      text += "<p>No findings.</p>\n";
    for (std::size_t i = 0; i < timeline_.findings.size(); ++i)
      text += finding(i);
    for (const std::string &each : timeline_.notes)
      text += note(each);
    return rows_.empty() ? text : text + legend() + grid();
  }

private:
  /// The grid row of the first row at or after `position`.
  std::size_t rowOf(Position position) const {
    const auto found = rows_.lower_bound(position);
    return found == rows_.end() ? rows_.size() + 1 : found->second;
  }

  /// One box of a finding. Its title links to `row`.
  std::string panel(const std::string &title, std::optional<Position> row, const std::string &body,
                    bool quotesSource = false) const {
    std::string text = row ? fmt::format(R"(<div><h4><a href="#row-{}-{}">{}</a></h4><pre>)",
                                         number_, rowOf(*row), escaped(title))
                           : "<div><h4>" + escaped(title) + "</h4><pre>";
    std::istringstream lines(body);
    for (std::string line; std::getline(lines, line);) {
      text += "<span>" + escaped(line) + "\n</span>";
      if (const std::string source = quotesSource ? sourceLineNamedBy(line) : ""; !source.empty())
        text += "<code>" + escaped(source) + "\n</code>";
    }
    return text + "</pre></div>";
  }

  std::string finding(std::size_t index) const {
    const Finding &finding = timeline_.findings[index];
    std::string text = fmt::format(
        R"(<section class="finding" id="finding-{}-{}"><h3><b>{}</b>: {}{}</h3><div class="panels">)",
        number_, index, id(finding.rule), escaped(finding.message),
        finding.times > 1 ? fmt::format(" (and {} more like it)", finding.times - 1) : "");
    for (const Excerpt &excerpt : finding.excerpts)
      text += panel(excerpt.number + ": " + excerpt.text, excerpt.row,
                    fmt::to_string(fmt::join(excerpt.notes, "\n")), /*quotesSource=*/true);
    for (const Event &event : finding.events) {
      std::string stack;
      for (const Frame &frame : event.stack)
        stack += describe(frame) + "\n";
      text += panel(heading(event), event.row, stack, /*quotesSource=*/true);
    }
    if (const std::optional<Reproducer> &reproducer = finding.reproducer)
      text += panel(reproducer->program.empty() ? "the scenario" : "the schedule", {},
                    reproducer->text);
    if (!finding.output.empty())
      text += panel("what the process printed", {}, finding.output);
    text += "</div>";
    if (finding.reproducer)
      text += R"(<pre class="replay">)" + escaped(replayCommand(*finding.reproducer)) + "</pre>";
    text += "</section>\n";
    return finding.repeats() ? text : text + note("it did not repeat when it was replayed");
  }

  std::string legend() const {
    if (timeline_.lives.empty())
      return "";
    std::set<std::string> kinds;
    for (const Timeline::Life &life : timeline_.lives)
      kinds.insert(kindOf(life));
    std::string text = R"(<p class="legend">Each bar is a life: )";
    for (const std::string &kind : kinds)
      text += fmt::format(R"(<span class="{0}">{0}</span>)", kind);
    return text +
           R"(<span class="reuse">at a reused address</span> ● is a use, and ✕ one after the end.</p>)"
           "\n";
  }

  std::string calls() const {
    std::map<Position, std::string> blame;
    for (std::size_t i = 0; i < timeline_.findings.size(); ++i)
      if (const Finding &finding = timeline_.findings[i]; finding.row)
        blame[*finding.row] +=
            fmt::format(R"(<a href="#finding-{}-{}">{}</a> )", number_, i, id(finding.rule));
    std::string text;
    for (const auto &[position, row] : timeline_.rows) {
      const char *step = row.isStep ? " step" : "";
      const auto blamed = blame.find(position);
      text += fmt::format(R"(<div class="band{}{}{}" id="row-{}-{}" style="grid-row:{}">{}</div>)",
                          step, row.afterGap ? " gap" : "", blamed != blame.end() ? " bad" : "",
                          number_, rowOf(position), rowOf(position), escaped(row.number));
      text += fmt::format(
          R"(<div class="call{0}" style="grid-area:{1}/{2}" title="{3}">{4}{3}{5}</div>)"
          "\n",
          step, rowOf(position), lanes_.at(row.lane), escaped(row.text),
          blamed != blame.end() ? blamed->second : "",
          row.error.empty() ? "" : " <i>" + escaped(row.error) + "</i>");
    }
    return text;
  }

  /// The rows that a life's bar covers.
  std::pair<std::size_t, std::size_t> spanOf(const Timeline::Life &life) const {
    return {rowOf(life.begins.value_or(0)), rowOf(life.ends.value_or(UINT64_MAX))};
  }

  /// A column for each chain of lives. Where there are many, it is the first that is free.
  std::vector<std::size_t> pack() const {
    const std::vector<Timeline::Life> &lives = timeline_.lives;
    std::vector<std::size_t> heads(lives.size());
    std::map<std::size_t, std::pair<std::size_t, std::size_t>> chains;
    for (std::size_t i = 0; i < lives.size(); ++i) {
      heads[i] = lives[i].follows ? heads[*lives[i].follows] : i;
      const auto [first, last] = spanOf(lives[i]);
      auto &chain = chains.try_emplace(heads[i], first, last).first->second;
      chain.second =
          std::max({chain.second, last, lives[i].uses.empty() ? 0 : rowOf(lives[i].uses.back())});
    }
    std::vector<std::size_t> columns(lives.size());
    std::vector<std::size_t> busyUntil;
    std::multimap<std::pair<std::size_t, std::size_t>, std::size_t> byStart;
    for (const auto &[head, rows] : chains)
      byStart.emplace(rows, head);
    for (const auto &[rows, head] : byStart) {
      constexpr std::size_t roomFor = 12;
      const auto isFree = [&](std::size_t row) {
        return row < rows.first && busyUntil.size() >= roomFor;
      };
      const auto free = std::ranges::find_if(busyUntil, isFree);
      columns[head] = static_cast<std::size_t>(free - busyUntil.begin());
      busyUntil.resize(std::max(busyUntil.size(), columns[head] + 1));
      busyUntil[columns[head]] = rows.second;
    }
    for (std::size_t i = 0; i < lives.size(); ++i)
      columns[i] = columns[heads[i]];
    return columns;
  }

  std::string bar(const Timeline::Life &life, std::size_t column) const {
    const auto [first, last] = spanOf(life);
    const std::string about =
        life.label + (life.address.empty() ? "" : " at " + life.address) +
        (life.follows ? ", the address of " + timeline_.lives[*life.follows].label : "") +
        (life.ends ? "" : ", never destroyed");
    std::string text =
        fmt::format(R"(<div class="life {}{}{}" style="grid-area:{}/{}/{}" title="{}">{}</div>)",
                    kindOf(life), life.ends ? "" : " open", life.follows ? " reused" : "", first,
                    column, last + 1, escaped(about), escaped(life.label));
    for (const Position use : life.uses)
      if (const bool late = rowOf(use) > last; late || (use != life.begins && use != life.ends))
        text += fmt::format(R"(<div class="use {}" style="grid-area:{}/{}">{}</div>)",
                            late ? "late" : kindOf(life), rowOf(use), column, late ? "✕" : "●");
    return text + "\n";
  }

  std::string grid() const {
    const std::vector<std::size_t> columns = pack();
    const std::size_t width = columns.empty() ? 1 : std::ranges::max(columns) + 1;
    const std::size_t firstBar = lanes_.size() + 2;
    std::string text = fmt::format(
        R"html(<div class="grid" style="grid-template-columns:9ch repeat({},minmax(24ch,max-content)) repeat({},28px)">)html"
        R"(<div class="lane" style="grid-area:1/1">line</div>{}<div class="lane" style="grid-area:1/{}/2/-1;contain:inline-size">{}</div>)"
        "\n{}",
        lanes_.size(), width, headings_, firstBar, columns.empty() ? "" : "lives", calls());
    for (std::size_t i = 0; i < columns.size(); ++i)
      text += bar(timeline_.lives[i], firstBar + columns[i]);
    return text + "</div>\n";
  }

  const Timeline &timeline_;
  std::size_t number_;
  std::map<Position, std::size_t> rows_;
  std::map<std::string, std::size_t> lanes_;
  std::string headings_;
};

} // namespace

void writePage(const std::string &path, std::string_view title,
               std::span<const Timeline> timelines) {
  std::ofstream page(path);
  page << fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>tenure: {0}</title>
<style>{1}</style></head>
<body><h1>{0}</h1>
)",
                      escaped(title), style);
  for (std::size_t i = 0; i < timelines.size(); ++i)
    page << Section(timelines[i], i).text();
  if (!(page << "</body></html>\n" << std::flush))
    cannotWrite(path);
}

} // namespace tenure::report
