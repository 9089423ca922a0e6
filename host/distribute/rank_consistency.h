// Checking, before any launch, that all ranks are about to make the same render.
#pragma once

#include <warpath/plan.h>
#include <warpath/team.h>

namespace warpath {

// Throws, naming the difference, unless every rank has this build, scene, settings and plan.
void require_same_work(Team* team, const Image& blank, const Plan& plan);

// Throws unless every rank has this number of views.
void require_same_views(Team* team, std::size_t views);

// Each distinct name of every rank once, in sorted order, joined by " + ".
std::string join_names(Team* team, const std::vector<std::string>& names);

}  // namespace warpath
