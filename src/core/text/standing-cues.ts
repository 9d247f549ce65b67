// The wording that marks a sentence as meant to last. Sentences are in lower case here.

export interface Cue {
  /**
   * The pattern is tried only if this matches, since compiling every pattern would cost each prompt some milliseconds.
   */
  hint: RegExp;
  pattern: string;
  /**
   * A `sure` cue counts even in a question. A `scope` cue only says how widely something holds, so the sentence must
   * also match `NORM`.
   */
  strength?: "sure" | "scope";
}

const any = (...patterns: string[]): string => patterns.join("|");
const raw = String.raw;

/** Where an order can start: at a clause's start, after any softeners. */
const START =
  "(?:^|[,;(—–] ?| - |(?<!\\w{3}[^\\s]{0,20} \\w+): )(?:(?:and|but|also|so|oh|ok|okay|no|btw|please|pls|plz|just|actually|again|remember|note|wait|ugh|hey)[,!]? )*";
const OURS = "(?:this|our|my) (?:projects?|repo(?:sitory|s)?|code ?base|team|company|org|monorepo|machine|library)";
const WE = `(?:\\bwe|(?:the|our) team|${OURS})`;
const MUST = "(?:must|should|shall|(?:has|have|needs?) to)";
const ALWAYS = "(?:al(?:ways|wasy|wyas|lways|way)|never|nver)";
const YOU_MAKE =
  "(?:you|u) (?:ever )?(?:write|make|create|add|give|generate|touch|open|run|produce|do|send|change|suggest)";
const CHINESE = /[\u4e00-\u9fff]/;

/** Matches wording that says how things are to be, rather than how they are. */
export const NORM = any(
  raw`\b(?:must|should|shall|(?:has|have|needs?|got) to|needs? an?|only|no more|not allowed|banned|forbidden|off.limits|required|mandatory|belongs? in|go(?:es)? (?:in|on|through|under)|lives? in|stays?|stick (?:to|with)|instead|rather than|(?:is|are) (?:always|stored|written|named))\b`,
  raw`${START}(?:don'?t|do not|no|avoid|use|keep|leave|prefer|write|put|run|ask|follow|wrap|include|reply|answer|respond|make sure|check|do it)\b|, not |\bplease\b`,
  "不要|别|不能|不用|不允许|必须|只能|只用|都|要|得|用",
);

export const GIVING_CUES: readonly Cue[] = [
  {
    hint: /now|here on|forward|futur|rule|hence|next time|rest of|notice|habit|general|default|polic|session|perman|good|stand|convention/,
    strength: "sure",
    pattern: any(
      raw`\b(?:from (?:now|here) on|(?:going|moving) forward|from this point|henceforth|starting (?:now|today)|until (?:further notice|i say)|for (?:all )?future|for (?:the future|next time)|permanently|now and (?:in|for))`,
      raw`\bas a (?:general )?(?:rule|thing|habit|policy|convention)|\brule of thumb|\b(?:hard|house|ground|golden|standing) (?:rule|instruction|order)|\bmake (?:it|that|this) (?:a habit|(?:your|the) default)`,
      raw`\bfor the rest of (?:this|the) (?:session|conversation|chat|project)|\b(?:goes|holds|applies) (?:for|to) (?:this \w+ and )?(?:every|all)`,
      raw`${START}(?:in (?:the )?future|next time),? (?!i\b|we(?:'ll| will| might| may)|it\b)|^(?:[\w']+ ){0,3}(?:rules?|policy|convention)(?: [\w ]{1,30})?: ?\S`,
      raw`\b(?:that'?s|it'?s|this is|that is) (?:our|the|an?|house) (?:\w+ )?(?:standard|convention|policy|rule|style)\W*$|\b(?:our|the team'?s?|project|house|company) (?:convention|policy|rule|style|standard) is\b`,
    ),
  },
  {
    hint: /alw|allw|n?e?ver\b|under no/,
    pattern: any(
      raw`(?:${START}|\b(?:but|please|make sure (?:to|you)|remember to|be sure to|you to|(?<!\b(?:it|this|that|these|they|which) )${MUST}|${WE}|(?:can|could|would) you) )${ALWAYS}(?:,? ever)? (?!(?:mind|been|seen|heard|the|an?|had|got|thought|knew|saw|did|\w{2,}[^e]ed|\w{3,}ing|\w+[^su ]s)\b)[a-z\x60]`,
      raw`\b(?:don'?t|do not) (?:you )?ever\b|\bunder no circumstance|(?:^|, )(?:always|ever|never)(?:,|\W*$)|, never \S|\bif (?:you|u)(?:'re| are)? ever\b`,
    ),
  },
  {
    hint: /we\b|our |project|repo|code ?base|team/,
    pattern: any(
      raw`${WE}(?: here)? (?:only|all|don'?t|do not|doesn'?t|does not|no longer) (?:uses?|allow|do|write|commit|push|support|put)\b`,
      raw`${WE}(?:'re|'ve| have)? (?:uses?|follows?|(?:are |is )?(?:using|on)|stick|standardi[sz]ed?|switched|moved|migrated)\b.*\b(?:not|no more|instead of|rather than|only|here|everywhere|for (?:all|every\w*)|in this|so (?:use|don'?t|no))\b`,
      raw`\bwe prefer\b|\bin ${OURS},? (?:we|use|all|every)\b|\bhow we do (?:it|things)\b`,
    ),
  },
  {
    hint: /when|time|before|after|unless/,
    pattern: any(
      raw`\b(?:whenever|every ?time|any ?time|each time) (?:you|u|i (?:ask|say|tell))\b|\bunless i (?:\w+ly )?(?:ask|say|tell)|\bwithout (?:asking|checking with) me\b`,
      raw`${START}(?:when|before|after) (?:${YOU_MAKE} (?:an?|any|new|\w+s)\b|i (?:say|ask)\b|(?:every|each|any) (?:commit|push|change|edit|pr|task|release|deploy))`,
    ),
  },
  {
    hint: /stop|quit|prefer|told you|in mind|remember|again|any ?more|keep|hate|like|use |default|\.md/,
    pattern: any(
      raw`${START}(?:stop|quit) (?!every|any|some|no)\w+ing\b|\b(?:you|u) keep \w+ing\b|\bi(?:'ve)? (?:already )?told you (?:not )?to\b`,
      raw`\bi (?:\w+ly )?prefer\b|\bmy preference\b|${START}(?:prefer|default to) \S|^i (?:hate|can'?t stand|dislike) (?!th|it\b|how)`,
      raw`${START}(?:remember|keep in mind)(?: that|:|,| this:| we| i)|^(?:please )?(?:don'?t|do not) .{0,80}\b(?:again|any ?more)\b`,
      raw`^(?:(?:please|no|also),? )?(?:don'?t|do not) use (?!th|it\b|an?\b)[^,]{2,40}$|^(?:(?:please|no|also),? )?use (?!th|it\b|an?\b)\S+(?: \S+)?,? (?:not|instead of|rather than) (?!th|it\b)\S+(?: \S+)?$`,
      raw`\b(?:add|note|put|write) (?:to|in) (?:claude|agents)\.md that\b`,
    ),
  },
  {
    hint: /all |every|any|each|whatever|new |this |our |my |across|in general|always/,
    strength: "scope",
    pattern: any(
      raw`\b(?:in|for|on|across|throughout) ${OURS}\b|\b(?:across|throughout) the (?:app|project|repo|code ?base|board)|\b(?:anywhere|everywhere) in (?:this|our)\b|\bin general\b`,
      raw`\b(?:any|every|all|whatever)(?:thing)?(?: [\w./-]+){0,3} ${YOU_MAKE}\b|\b(?:every|each|any later|all future|any future) (?:session|commit|task|pr|reply|answer)\b|\b(?:before|after) (?:any|every)\b`,
      raw`${START}(?:(?:all|every|any) (?!of\b|the\b)(?:[\w./-]+ ){1,4}|new (?:[\w./-]+ ){0,2}(?:\w+s|code) )(?:${MUST}|needs?|go(?:es)?|gets?|lives?|uses?)\b|\w+s are always\b.*,`,
    ),
  },
  {
    hint: CHINESE,
    pattern: any(
      "以后(?:都|请|别|不|要|记得|所有|一律|统一|每|你|也)|(?:^|[，,；;：:\\s])(?:以后|今后|往后|下次|下回|后续都|后面都)(?!再说|再[做弄改])|从现在(?:开始|起)|从今|(?:一直|长期)有效",
      "(?:永远|始终|总是)(?:都|只)?(?:要|不要|别|不准|不能|使?用|保持|写|放|走|加|先)|一律|(?<!把.{0,20})统一(?!一下|成|改)|(?:绝对|千万|任何时候都?|任何情况下都?)(?:不要|别|不能|不准|不许)",
      "(?:^|[，,；;：:\\s]|另外|还有)(?:禁止|严禁|不准|不许|请?记住|记一下)|(?:别|不要)(?:再(?!试)|每次|老是|总是|动不动)|每次.{1,30}(?:都要|都得|必须|记得|都先|前先)|(?:所有|任何|凡是).{1,20}(?:必须|都要|都得)",
      "(?:我们|咱们|本项目|这个项目|团队).{0,8}(?:不用|只用|都用|用.{1,30}(?:不用|不是|不要|别用))|我(?:更喜欢|不喜欢|习惯|偏好)|(?:约定|规范|规矩|规则)(?:是|[:：])|是(?:公司|团队|我们|项目)的?(?:规范|约定|规矩|规定)",
    ),
  },
  {
    hint: CHINESE,
    strength: "scope",
    pattern: "(?:项目|仓库|团队)里|这个(?:项目|仓库)|我们这边|新写的|新增的.{0,8}都|默认都",
  },
];

export const TAKING_BACK_CUES: readonly Cue[] = [
  {
    hint: /forget|scratch|ignore|disregard|back|longer|mind|drop|cancel|now|again|more/,
    pattern: any(
      raw`\b(?:forget|ignore|disregard|scratch|drop|never ?mind|cancel) (?:about )?(?:what i (?:said|told you)|(?:my|the|that) (?:\S+ ){0,4}(?:rule|instruction|convention|restriction))`,
      raw`\bi take (?:that|it) back|\bi take back|\bscratch that\b|\bi changed my mind|\bno longer (?:applies|holds)|\b(?:you|we) no longer (?:need|have) to|\b(?:you|we) don'?t (?:need|have) to .*any ?more`,
      raw`\b(?:is|are) (?:fine|ok|okay|allowed) (?:again|after all)|\b(?:you|u) (?:can|may) (?:stop \w+ing|go back to|use .*(?:again|after all))|\bactually\b.*\b(?:fine|ok|okay|allowed) now`,
    ),
  },
  {
    hint: CHINESE,
    pattern:
      "(?:之前|刚才|前面)(?:说的|那[个条]).{0,30}(?:不算|作废|取消|不用|忘|算了)|(?:忘掉|忘了|收回|取消|撤回).{0,6}(?:之前|刚才|前面|那条|说的)|那条.{0,12}(?:作废|取消|不用|不算)",
  },
];

/** Taking an instruction back is itself a standing instruction, which overrides the earlier one. */
export const CUES: readonly Cue[] = [...GIVING_CUES, ...TAKING_BACK_CUES];
