// Turning a pilot's sums into the distributions of a guide's cells. A thread takes one row of a cell's two tables.
#pragma once

#include "bvh/math/policy.h"
#include "host/backend/pilot_sums.h"

namespace warpath {

struct GuideBuildTask {
  static constexpr std::uint32_t side = DirectionTable::side;

  // The second needs the first to have ended for all rows.
  enum class Stage { weigh_rows, build };

  enum class Use {
    learning,
    trying_bounces,  // a fixed share of the bounces is guided, so that the next pass can judge their tables
    rendering,       // a cell may also skip light samples
  };

  Stage stage;
  Use use;
  CellSums* sums;
  GuideCell* cells;
  std::uint32_t cell_count;
  float priors[light_group::count];  // they add up to 1, and are zero for the groups that have no light

  WARPATH_FUNCTION std::uint32_t count() const { return cell_count * side; }

  WARPATH_FUNCTION void run(std::uint32_t index) const {
    CellSums& own = sums[index / side];
    GuideCell& cell = cells[index / side];
    const std::uint32_t row = index % side;
    if (stage == Stage::weigh_rows) {
      weigh_row(own.sky, row, false);
      weigh_row(own.bounces, row, true);
      return;
    }
    const float sky_weight = build_row(own.sky, row, cell.sky, false);
    build_row(own.bounces, row, cell.bounces, true);
    if (row != 0) return;
    build_groups(own, sky_weight, cell);
    cell.bounce_share = use == Use::trying_bounces ? 0.25F : best_share(own);
    for (PilotSum& moment : own.moments) moment = {};
  }

 private:
  // What the pilot has not seen keeps these shares of what it has.
  static constexpr float unseen_directions = 0.03F;
  static constexpr float unseen_lights = 0.2F;

  // Each entry with a weight above zero gets a probability above zero.
  template <std::uint32_t size, typename Weight>
  static WARPATH_FUNCTION void fill(ShortCdf<size>& cdf, const Weight& weight) {
    float weights[size];
    float total = 0;
    float spare = cdf.total;
    for (std::uint32_t at = 0; at < size; ++at) {
      total += weights[at] = weight(at);
      spare -= weights[at] > 0 ? 1 : 0;
    }
    float sum = 0;
    float reserved = 0;
    for (std::uint32_t at = 0; at < size; ++at) {
      sum += weights[at];
      reserved += weights[at] > 0 ? 1 : 0;
      cdf.values[at] = static_cast<std::uint16_t>(reserved + floorf(sum / total * spare));
    }
  }

  // Across an edge of the octahedral map lies that same edge, reversed.
  static WARPATH_FUNCTION float sum_at(const CellSums::Table& table, int row, int column) {
    constexpr int last = side - 1;
    const bool crosses_row = row < 0 || row > last;
    const bool crosses_column = column < 0 || column > last;
    row = clamp(row, 0, last);
    column = clamp(column, 0, last);
    return table.bins[crosses_column ? last - row : row][crosses_row ? last - column : column].value();
  }

  // A bin takes a little from its neighbours, since the few samples may have missed the edge of a window.
  static WARPATH_FUNCTION float bin_weight(const CellSums::Table& table, std::uint32_t row, std::uint32_t column,
                                           bool bounce) {
    const float blur = bounce ? 0.3F : 0.15F;
    float sum = 0;
    for (int down = -1; down <= 1; ++down) {
      for (int right = -1; right <= 1; ++right) {
        const float share = (down == 0 ? 1 : blur) * (right == 0 ? 1 : blur);
        sum = fmaf(sum_at(table, static_cast<int>(row) + down, static_cast<int>(column) + right), share, sum);
      }
    }
    return bounce ? sum : sqrtf(sum) / (1 + 2 * blur);
  }

  static WARPATH_FUNCTION void weigh_row(CellSums::Table& table, std::uint32_t row, bool bounce) {
    float weight = 0;
    for (std::uint32_t column = 0; column < side; ++column) weight += bin_weight(table, row, column, bounce);
    table.row_weights[row] = weight;
  }

  // Returns the weight of the whole table.
  static WARPATH_FUNCTION float build_row(const CellSums::Table& sums_of_bins, std::uint32_t row, DirectionTable& table,
                                          bool bounce) {
    float total = 0;
    for (const float weight : sums_of_bins.row_weights) total += weight;
    const float least = total > 0 ? total * (unseen_directions / (side * side)) : 1;
    fill(table.columns[row],
         [&](std::uint32_t column) { return bin_weight(sums_of_bins, row, column, bounce) + least; });
    if (row == 0) fill(table.rows, [&](std::uint32_t at) { return fmaf(least, side, sums_of_bins.row_weights[at]); });
    return total;
  }

  WARPATH_FUNCTION void build_groups(const CellSums& own, float sky_weight, GuideCell& cell) const {
    const auto learned = [&](std::uint32_t group) {
      return group == light_group::sky_table ? sky_weight : sqrtf(own.groups[group].value());
    };
    float total = 0;
    for (std::uint32_t group = 0; group < light_group::count; ++group) total += learned(group);
    const float unseen = total > 0 ? total * unseen_lights : 1;
    // Light samples are skipped where they bring less than a third of the cell's noise. The moments are of the last
    // pass, which is half of the pilot.
    const float bounced = 2 * own.moments[0].value();
    const float sampled =
        use == Use::rendering && bounced > 0 ? clamp(3 * total / sqrtf(fmaf(total, total, bounced)), 0.1F, 1.0F) : 1;
    const float skipped = (total + unseen) * (1 - sampled) / sampled;
    fill(cell.groups, [&](std::uint32_t group) {
      return group == light_group::none ? skipped : priors[group] > 0 ? fmaf(priors[group], unseen, learned(group)) : 0;
    });
  }

  // A larger share must be clearly better, since the moments are noisy and a guided bounce takes longer.
  static WARPATH_FUNCTION float best_share(const CellSums& own) {
    const auto cost = [&](int index) { return own.moments[index].value() * fmaf(CellSums::share(index), 0.1F, 1); };
    int best = 0;
    for (int index = 1; index < CellSums::shares; ++index) best = cost(index) < cost(best) ? index : best;
    return CellSums::share(best);
  }
};

// For cudaLaunchKernel(), with one GuideBuildTask as its argument and a thread for each row.
const void* guide_build_kernel_address();

}  // namespace warpath
