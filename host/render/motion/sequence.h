// How a request for Tour::frames differs from others: it shards by frames, and may resume by whole files.
#pragma once

#include <warpath/request.h>
#include <warpath/team.h>

namespace warpath {

// The request's plan, without its shard if that is a share of the frames. A faulty shard stays, for validate().
Plan plan_of_each_view(const RenderRequest& request);

// Whether it is a sequence whose files hold no sums. Such a one writes only finished frames, so a frame whose files
// exist is finished.
bool writes_only_whole_frames(const RenderRequest& request, const ImageOutputs& outputs);

// Erases the frames of other shards.
void keep_frames_of_shard(const Plan& plan, std::vector<TourView>& frames);

// Erases the frames whose files all exist on rank 0, and returns their count. In a team, every rank calls it.
std::size_t erase_written_frames(const ImageOutputs& outputs, Team* team, std::vector<TourView>& frames);

}  // namespace warpath
