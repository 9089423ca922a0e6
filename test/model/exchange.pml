/* A model, for spin, of how the exchange scheduler's warps hand paths to each other and end.
 *
 * It follows megakernel/schedule/exchange/exchange.h and path_set.h, with one lane to a warp. Each access to the block's memory
 * is a step of its own. Thresholds, patience, the deadline and what a ray hits are free choices, so the result holds
 * for any values of them. Memory is sequentially consistent here; on the GPU, fences make each hand-over so.
 *
 * Checked: a path has one owner at a time; and when all warps have ended, each job that was taken is finished, and all
 * were taken unless the deadline passed. FAULT plants a fault, which must be found. No step waits for another warp, so
 * there is no deadlock to find; that warps end in time is left to the emulator. The set for glass is like that for
 * shading, and is left out, as is the convoy's bounded wait.
 */
#ifndef WARPS
#define WARPS 2
#endif
#ifndef PATHS
#define PATHS 2
#endif
#ifndef JOBS
#define JOBS 3
#endif
#ifndef FAULT
#define FAULT 0
#endif
#if PATHS > 3
#error "take() chooses among three paths"
#endif
#define NO_LAST_LOOK 1   /* a warp leaves without looking at the sets again */
#define PLAIN_TAKE 2     /* a warp trusts what it has peeked at */

#define TRACING 0
#define ENDING 1
#define SHADING 2
#define NONE PATHS

byte sets[3];
bool owned[PATHS];
bool begun[PATHS];
bool bounced[PATHS];  /* one bounce is enough to reach every state */
byte taken, finished, warps_ended;
bool closed, late;

inline give(need, path) {
  d_step { owned[path] = false; sets[need] = sets[need] | 1 << path; path = NONE }
}

/* It may come away with nothing, though the set was not empty when it looked. */
inline take(need, path) {
  atomic {
    if
    :: sets[need] & 1 -> wanted = 0
    :: sets[need] & 2 -> wanted = 1
    :: sets[need] & 4 -> wanted = 2
    :: sets[need] == 0 -> wanted = NONE
    fi
  }
  d_step {
    if
    :: wanted != NONE && (sets[need] & 1 << wanted || FAULT == PLAIN_TAKE) ->
      sets[need] = sets[need] & ~(1 << wanted);
      assert(!owned[wanted]);
      owned[wanted] = true;
      path = wanted
    :: else
    fi;
    wanted = 0
  }
}

inline trace_rays() {
  do
  :: if
    :: ray != NONE -> if :: give(ENDING, ray) :: !bounced[ray] -> give(SHADING, ray) fi
    :: else
    fi;
    take(TRACING, ray);
    if
    :: ray == NONE -> break
    :: ray != NONE -> break   /* short of rays, it keeps this one and offers to shade */
    :: ray != NONE
    fi
  od
}

inline replace_ended_path() {
  d_step { finished = finished + begun[number]; begun[number] = false }
  if
  :: !closed ->
    atomic {
      if
      :: taken < JOBS -> taken++; begun[number] = true; bounced[number] = false
      :: taken > 0 -> late = true
      :: taken == JOBS
      fi
    }
  :: else
  fi;
  if
  :: !begun[number] -> closed = true; number = NONE
  :: else
  fi
}

inline shade() {
  if
  :: sets[ENDING] != 0 -> kind = ENDING
  :: sets[SHADING] != 0 -> kind = SHADING
  :: true -> kind = TRACING   /* none was full enough when it looked */
  fi;
  if
  :: kind != TRACING -> take(kind, number)
  :: else
  fi;
  if
  :: number == NONE
  :: number != NONE && (only_shades || ray != NONE) -> give(kind, number)   /* too few for a batch */
  :: number != NONE ->
    busy = true;
    if
    :: kind == ENDING -> replace_ended_path()
    :: else -> bounced[number] = true
    fi;
    if
    :: number != NONE -> if :: give(TRACING, number) :: give(ENDING, number) fi
    :: else
    fi
  fi;
  kind = 0
}

proctype Warp(bool only_shades) {
  byte ray = NONE, number = NONE, wanted, kind;
  bool busy;
  do
  :: if
    :: !only_shades -> trace_rays()
    :: else
    fi;
    shade();
    if
    :: busy || ray != NONE -> busy = false
    :: else ->
      if
      :: only_shades -> if :: only_shades = false :: true fi
      :: else ->
        if
        :: FAULT == NO_LAST_LOOK -> break
        :: else
        fi;
        busy = sets[TRACING] != 0;
        busy = busy || sets[ENDING] != 0;
        busy = busy || sets[SHADING] != 0;
        if
        :: !busy -> break   /* out of patience */
        :: busy = false
        fi
      fi
    fi
  od;
  atomic {
    warps_ended++;
    assert(warps_ended < WARPS || (finished == taken && (taken == JOBS || late)))
  }
}

init {
  atomic {
    sets[ENDING] = (1 << PATHS) - 1;
    run Warp(false);
    do
    :: _nr_pr <= WARPS -> run Warp(true)
    :: _nr_pr <= WARPS -> run Warp(false)
    :: else -> break
    od
  }
}
