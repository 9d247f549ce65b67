// What headings and fields say about tasks, in English, Spanish, Turkish, Chinese, Japanese and Korean.
import type { Priority, TaskStatus } from "../record.ts";

/** Lower-case words with no accents, numbers or decoration, so that one spelling stands for all. */
export function plainWords(text: string): string {
  return text
    .slice(0, 200)
    .normalize("NFKD")
    .replace(/[\u0300-\u036f'’]/g, "")
    .normalize("NFC")
    .toLowerCase()
    .replaceAll("ı", "i")
    .replace(/[^\p{L}\d]+/gu, " ")
    .replace(/(?<!\S)\d+(?!\S)/g, "")
    .replace(/ +/g, " ")
    .trim();
}

type Table<Meaning> = readonly (readonly [Meaning, RegExp])[];

const PRIORITY_WORDS: Table<Priority> = [
  ["high", /\b(?:high(?:est)?|top) priorit|\bpriority high|^(?:p0 )?(?:high|urgent|critical|p0)(?: p0| tasks)?$/],
  [
    "high",
    /\balta prioridad|\bprioridad alta|\byuksek oncelik|\boncelik yuksek|^(?:alta|urgentes?|yuksek|acil|kritik)$/,
  ],
  [
    "high",
    /高 ?[优優]先|最[优優]先|[优優]先[级級度] ?高|높은 ?우선|우선 ?순위 ?높|최우선|^(?:高|紧急|緊急|긴급|높음)$/,
  ],
  ["backlog", /\bbacklog\b|\blow(?:est)? priorit|\bpriority low|\bicebox\b|^(?:someday|later|low)$/],
  [
    "backlog",
    /\bbaja prioridad|\bprioridad baja|\bdusuk oncelik|\boncelik dusuk|^(?:baja|algun dia|dusuk|daha sonra)$/,
  ],
  ["backlog", /低 ?[优優]先|[优優]先[级級度] ?低|积压|積壓|バックログ|낮은 ?우선|우선 ?순위 ?낮|백로그/],
  ["backlog", /^(?:低|以后|いつか|낮음|나중에|birikmis isler)$/],
  ["normal", /\b(?:medium|normal) priorit|\bpriority (?:medium|normal)|^(?:medium|media|orta|中|보통|중간)$/],
  [
    "normal",
    /\bprioridad media|\bmedia prioridad|\borta oncelik|中等? ?[优優]先|[优優]先[级級度] ?中|(?:중간|보통) ?우선/,
  ],
];

const UNFINISHED_WORDS: Table<TaskStatus> = [
  ["in-progress", /\bin progress\b|\ben (?:progreso|curso|proceso)\b|\bdevam ed(?:en|iyor)|^(?:doing|wip|yapiliyor)$/],
  ["in-progress", /[进進]行中|正在[进進]行|[处處]理中|作業中|対応中|実装中|(?:진행|작업) ?중/],
  [
    "blocked",
    /^(?:blocke(?:d|rs)\b|bloquead[oa]s?\b|bloqueos\b|engellen|已?阻塞|受阻|ブロック中|ブロッカー|차단됨|블로커)/,
  ],
];

/** A whole heading of such words. "Cancelled orders" and "Deferred loading" name features. */
function headingOfOnly(words: string): RegExp {
  const things = "(?:tasks?|items?|ideas?|features?|work|todos?|tareas|gorevler)";
  const when = String.raw`(?:for now|for later|indefinitely|(?:for|in|to|until) (?:the |this |next |a )?(?:v\d*|q\d|mvp|later|future|now|release|version|sprint|phase|milestone)(?: \S+)?)`;
  return new RegExp(`^(?:${things} )?(?:${words})(?: (?:or |and )?(?:${words}))*(?: ${things})?(?: ${when})?$`);
}

const GIVEN_UP = `cancell?ed|dropped|abandoned|rejected|declined|discarded|scrapped|obsolete|descoped|(?:wont|will not) ?(?:do|fix|have|implement|be done)|not (?:planned|doing|needed|in scope)|no longer (?:needed|planned)|out of scope|non ?goals|(?:cancelad|descartad|rechazad)[oa]s?|fuera de alcance|iptal(?: edilen(?:ler)?| edildi)?|reddedilen(?:ler)?|kapsam disi|已?取消|已?放弃|已?拒绝|不做|中止|却下|対象外|やらないこと|취소됨?|거절됨?|범위 밖`;
const PUT_OFF = `deferred|postponed|on hold|parked|parking lot|paused|shelved|suspended|frozen|not now|(?:aplazad|pospuest)[oa]s?|en (?:pausa|espera)|ertelenen(?:ler)?|ertelendi|askida|已?推迟|已?搁置|暂缓|延期|保留中?|보류됨?|연기됨?`;
const GIVEN_UP_HEADING = headingOfOnly(GIVEN_UP);
const SET_ASIDE_HEADING = headingOfOnly(`${GIVEN_UP}|${PUT_OFF}|later|future|someday|backlog|blocked`);
const PUT_OFF_WORD = new RegExp(`(?:^| )(${PUT_OFF})(?: |$)`);

/** Leaves out a remark, as in "Deferred (needs a budget)". */
const headingWords = (text: string): string =>
  plainWords(text.slice(0, 200).split(/(?<=\p{L}\W*)(?:[(（]| [—–-] )/u)[0] ?? "");

/** Why the tasks under a heading such as "On hold" are not to be started. */
export function putOffBy(heading: string): string | undefined {
  const words = headingWords(heading);
  return SET_ASIDE_HEADING.test(words) ? PUT_OFF_WORD.exec(words)?.[1] : undefined;
}

// The order matters: "not done" and "未完成" hold the words for done.
const STATUS_WORDS: Table<TaskStatus> = [
  ["open", /\bnot (?:yet )?(?:started|done|complete|implemented)|\bto be (?:done|completed|implemented)|\bincomplete/],
  ["open", /\b(?:no|sin) (?:completad|iniciad|empezar|terminar)|\btamamlan(?:ma[dm]|acak)|[未待]完[成了]|미완료/],
  ...UNFINISHED_WORDS,
  [
    "dropped",
    /^(?:cancell?ed|dropped|abandoned|wont (?:do|fix)|wontfix|cancelad[oa]s?|iptal)\b|^(?:已?取消|中止|취소)/,
  ],
  ["done", /\b(?:done|completed|complete$|finished|shipped)\b|^(?:closed|resolved|fixed|implemented|what works)\b/],
  ["done", /\b(?:completad|terminad|finalizad|hech|realizad)[oa]s?\b|\b(?:tamamlan|bitti|bitenler|yapilanlar|yapildi)/],
  // "Complete the form" and "完成表单" name work that is still to do.
  ["done", /已完成|完成(?:$|的|任[务務]|事[项項])|完了|済み|완료/],
  ["in-progress", /^(?:current(?:ly)? (?:tasks?|work|working)|active(?: tasks?)?$|ongoing|working on|now$|started)/],
  ["in-progress", /\btareas actuales|\b(?:mevcut|guncel) gorev|当前任务|當前任務|現在のタスク|현재 ?(?:작업|태스크)/],
  [
    "open",
    /\b(?:to ?dos?|next steps?|up next|upcoming|pending|planned|remaining|queued|backlog|whats (?:left|next))\b/,
  ],
  ["open", /^(?:next|open|new|ready|future)(?: tasks?| work| up)?$|^(?:tasks|task list|tareas|gorevler)$/],
  [
    "open",
    /\b(?:pendientes?|por hacer|(?:proximos|siguientes) pasos)\b|\b(?:yapilacak|sonraki adim|bekle(?:yen|mede))/,
  ],
  ["open", /待[办辦处處]|下一步|未开始|后续|未着手|やること|次のステップ|今後|残タスク|할 ?일|다음 ?단계|예정|대기/],
  ["open", /^(?:任[务務](?:列表|清单)?|タスク(?:一覧|リスト)?|작업(?: 목록)?)$/],
];

function meaningOf<Meaning>(table: Table<Meaning>, text: string): Meaning | undefined {
  const words = plainWords(text);
  return table.find(([, pattern]) => pattern.test(words))?.[0];
}

export const priorityIn = (text: string): Priority | undefined => meaningOf(PRIORITY_WORDS, text);

/**
 * The status that a heading gives to an empty checkbox. It is never done, since only a tick says that.
 */
export function untickedStatusIn(heading: string): TaskStatus | undefined {
  return GIVEN_UP_HEADING.test(headingWords(heading)) ? "dropped" : meaningOf(UNFINISHED_WORDS, heading);
}

/** What a heading or a field says of a task that has no checkbox. */
export const statusIn = (text: string): TaskStatus | undefined => meaningOf(STATUS_WORDS, text);
