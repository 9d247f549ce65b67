// The words in which people say whether a decision holds. The patterns match text that `foldSpelling` has folded.
import { foldSpelling } from "../spelling.ts";

import type { Mark } from "./marks.ts";

export type StatusWord = "accepted" | Exclude<Mark, "status unknown">;

export function asMark(word: StatusWord | undefined): Mark | undefined {
  return word === "accepted" ? undefined : word;
}

/** The scripts are named, since a pattern with a hundred `\p{L}` is slow to compile. */
const ENDING = "[a-zа-яіぁ-ゟ가-힣]{0,6}";

/** Turns a list with commas into alternatives of a pattern. A `+` stands for any ending. */
function anyOf(list: string): string {
  const words = list.split(",").map((word) => foldSpelling(word).replaceAll("+", ENDING).replaceAll(" ", "[ _-]"));
  return `(?:${words.sort((a, b) => b.length - a.length).join("|")})`;
}

export const STATUS_LABEL = anyOf(
  `status, statut, état, stato, estado, estatus, estat, situação, zustand, stan, stav, stare, státusz, állapot, tila, durum, durumu,
   trạng thái, статус, состояние, стан, κατάσταση, סטטוס, الحالة, وضعیت, स्थिति, สถานะ, 状态, 狀態, 状態, ステータス, 상태`,
);

/**
 * `clear` words mean a status wherever they stand alone. The `vague` ones do so only after a label, since a folder or a
 * title may be called "open" or "review" for other reasons. "Accepted" is last, since other phrases start with it.
 */
const WORDS: Readonly<Record<StatusWord, { clear: string; vague?: string }>> = {
  superseded: {
    clear: `super[sc]ee?ded, supersed, superced, replaced, overridden, overruled, reemplazad+, sustituid+, superad+, substituíd+,
      remplacé+, sostituit+, superat+, ersetzt, abgelöst, überholt, vervangen, zastąpion+, nahrazen+, ersatt, erstattet, korvattu,
      заменен+, замещен+, замінен+, yerini+, değiştirildi, digantikan, (?:đã )?(?:bị|được) thay thế,
      已?被?(?:取代|替代|替换), 置き?換(?:え|済み?|えられ+|され+)?, 대체(?:됨|되+)?`,
    vague: "merged into, folded into, subsumed, absorbed",
  },
  rejected: {
    clear: `rejected, declined, denied, refused, withdrawn, abandoned, discarded, dismissed, cancell?ed, dropped, won['’]?t (?:do|fix), wontfix,
      not (?:accepted|adopted|approved), rechazad+, descartad+, rejeitad+, recusad+, cancelad+, rejeté+, refusé+, abandonné+, rifiutat+,
      respint+, scartat+, abgelehnt, verworfen, zurückgezogen, afgewezen, verworpen, odrzucon+, zamítnut+, avvisad, avvist, afvist,
      förkastad, hylätty, отклонен+, отвергнут+, отменен+, отозван+, не принят+, відхилен+, скасован+, reddedil+, kabul edilmedi, ditolak,
      (?:bị )?từ chối, [已被]?(?:拒绝|拒絕|否决|否決|驳回|撤回|放弃), [不未]采[纳用], 却下+, 棄却, 不採用, 採用しない, 거부됨?, 거절됨?, 기각됨?, 반려됨?, 철회됨?`,
    vague: "❌, 🚫, ⛔",
  },
  deprecated: {
    clear: `deprecated, depreciated, obsolet+, obsolète, outdated, retired, reverted, reversed, revoked, rescinded, repealed, rolled back,
      no longer (?:valid|applies|applicable|current|relevant|in (?:force|effect|use)), deprecad+, depreciad+, descontinuad+, en desuso,
      déprécié+, caduc, caduque, deprecat[ao], veraltet, verouderd, vervallen, przestarzał+, wycofan+, zastaral+, föråldrad, utgått,
      vanhentunut, устарел+, устаревш+, неактуальн+, застаріл+, kullanımdan+(?: kaldırıldı)?, geçersiz, usang, lỗi thời,
      已?(?:废弃|廢棄|弃用|棄用|废止|过时|作废|失效), 廃止+, 非推奨, 폐기됨?, 폐지됨?`,
    vague: "inactive, disabled, expired, invalid, invalidated, void, removed, legacy, sunset",
  },
  archived: {
    clear: "archived, archivad+, arquivad+, archiviert, archiviat+, в архиве, 已?归档, アーカイブ済み?",
    vague: "historic, historical, archivé",
  },
  draft: {
    clear: `draft, wip, borrador, rascunho, brouillon, bozza, entwurf, szkic, utkast, luonnos, черновик, чернетка, taslak, draf,
      (?:bản )?nháp, 草案, 草稿, 下書き, ドラフト, 초안`,
    vague: "work in progress, drafted, drafting, idea",
  },
  "on hold": {
    clear: "on hold, postponed, parked, shelved, suspended, zurückgestellt, отложен+, 搁置",
    vague: "paused",
  },
  pending: {
    clear: `pending, deferred, undecided, (?:under|in) (?:review|discussion|consideration), not yet (?:accepted|approved|decided), pendiente,
      pendente, en revisión, em (?:revisão|análise|discussão), en attente, in attesa, ausstehend, in prüfung, на рассмотрении,
      на обсуждении, обсуждается, beklemede, 待(?:定|审核|评审|审批|确认|讨论), (?:讨论|评审)中, 検討中, 承認待ち, レビュー中, 保留, 보류, 검토 ?중, 승인 ?대기`,
    vague: "open, offen, under, review, reviewing, awaiting, needs, discussion, tbd, 待, 검토, 대기",
  },
  proposed: {
    clear: `proposed, propuest[ao], propost[ao], proposée?, vorgeschlagen, voorgesteld, (?:za)?proponowan+, navržen+, föreslagen, foreslått?,
      ehdotettu, предложен[оа]?, предлагается, запропонован+, önerildi, önerilen, diusulkan, (?:được )?đề xuất, 已?提[议議案](?:中|済み?)?, 제안됨?`,
    vague: "propos+, rfc, vorschlag, предложение, öneri, 建议",
  },
  accepted: {
    clear: `accepted, approved, adopted, decided, agreed, ratified, aceptad+, aprobad+, adoptad+, aceit[aeo], aprovad+, adotad+, accepté+,
      approuvé+, adopté+, validée?, accettat+, approvat+, akzeptiert, angenommen, beschlossen, entschieden, genehmigt, geaccepteerd,
      aanvaard, goedgekeurd, (?:za)?akceptowan+, przyjęt+, zatwierdzon+, přijat+, schválen+, accepterad, antagen, godkänd, godkjent,
      akseptert, vedtatt, godkendt, hyväksytty, принят+, утвержден+, одобрен+, прийнят+, затверджен+, kabul+, onaylandı, diterima,
      disetujui, (?:đã |được )?chấp (?:nhận|thuận), 已?(?:接受|采纳|採納|采用|通过|通過|批准|决定|确定|确认), 承認+, 採用+, 採択+, 決定+, 確定+, 受理+,
      승인됨?, 채택됨?, 수락됨?, 확정됨?, 결정됨?`,
    vague: `accept, active, current, enabled, final, finali[sz]ed, implemented, implementing, done, complete, completed, stable, valid,
      confirmed, locked, settled, resolved, shipped, applied, enacted, effective, live, in (?:force|effect|use|production), amended, amends,
      extended, extends, clarified, refined, revised, updated, modified, super[sc]edes, replaces, vigente, activ[ao], ativ[ao], implementad+,
      actif, aktiv, umgesetzt, gültig, действует, действующ+, актуальн+, реализован+, внедрен+, 已?(?:实施|实现|完成|生效), 有效, 有効, 実装済み?,
      적용됨?, 완료, ✅, ✔`,
  },
};

/** Chinese and Japanese have no spaces, so there a word may run on into the next. */
const WORD_END = "(?:(?![a-zß-ɏа-ӿ가-힣])|(?<=[ぁ-ヿ一-鿿]))";

let patterns: { word: StatusWord; clear: RegExp; any: RegExp }[] | undefined;

function compile(): NonNullable<typeof patterns> {
  const start = (list: string): RegExp => new RegExp(`^${anyOf(list)}${WORD_END}`, "u");
  return Object.entries(WORDS).map(([word, { clear, vague }]) => ({
    word: word as StatusWord,
    clear: start(clear),
    any: start(vague ? `${clear},${vague}` : clear),
  }));
}

/** The status word with which a folded text starts, and what follows it. */
export function leadingWord(text: string, among: "clear" | "any"): { word: StatusWord; rest: string } | undefined {
  patterns ??= compile();
  for (const each of patterns) {
    const match = each[among].exec(text);
    if (match) return { word: each.word, rest: text.slice(match[0].length) };
  }
  return undefined;
}

/** Marks a change to only a part of a decision, which leaves the rest in force. */
export const PARTLY =
  /\bpart(?:ly|ially|s? of)\b|\b(?:in|for the \w+) parts?\b|\bpartial\b(?![ -](?!super|deprec|replace)\w)|parcialmente|en parte|em parte|partiellement|parzialmente|teilweise|czesciowo|частичн|частков|kismen|部分|一部|부분|일부/;

/** "Superseded" in the languages that name the successor before the verb. */
export const SUPERSEDED_LATE =
  /[被由].{0,120}(?:取代|替代)|置き?換え?(?:られ|済|され)|によ(?:り|って)置|대체됨|대체되|tarafindan.{0,20}(?:degistir|gecersiz)|^durch .{0,120} (?:ersetzt|abgelost)/;

/** The word between "superseded" and the successor. */
export const BY = "(?:by|with|in favou?r of|por|pel[ao]|par|da|durch|von|door|przez|av|af|oleh|на)";
