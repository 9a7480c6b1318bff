"""Everything that the agent says in its own words. A playbook may replace any of it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Phrases:
    not_found: str = "The documents don't say anything about that."
    cannot_reach_documents: str = "I can't reach the documents right now. Please ask me again in a moment."
    reading_instead: str = "Here is what the documents say."
    cannot_confirm: str = "I can't confirm that from the documents."
    cannot_confirm_more: str = "That's as much as I can confirm from the documents."
    went_wrong: str = "Something went wrong on my side. Please ask me again."

    offer_one: str = "Is that about {topic}?"
    offer_two: str = "Is that about {first}, or {second}?"
    offer_which: str = "Which one: {first}, or {second}?"
    offer_refused: str = "Then I haven't found it yet. Could you put it another way?"

    too_long: str = "That was more than I can take in at once. Please ask one short question."
    too_fast: str = "Messages are arriving faster than I can answer, so I'm ending the call. Goodbye."
    still_there: str = "Are you still there? Ask me anything about the documents."
    silent_goodbye: str = "I haven't heard anything, so I'll end the call. Goodbye."
    time_is_up: str = (
        "We've reached the time limit for one call. Please call again if you have more questions. Goodbye."
    )
    nobody: str = "I'm sorry, I can't put you through to a person from here."
    staff_joined: str = "{name} is on the line now, so I'll leave you with them."

    hello: str = "Hello. What would you like to know?"
    thanks: str = "You're welcome. Is there anything else?"
    goodbye: str = "Thanks for calling. Goodbye."
    stop: str = "All right. I'm here when you're ready."
    acknowledgement: str = "Okay. Ask me whenever you're ready."
    identity: str = "I'm an automated assistant. I answer questions from our documents."
    presence: str = "Yes, I'm here. What would you like to know?"
    how_are_you: str = "I'm well, thank you. What would you like to know?"
    nothing_to_repeat: str = "I haven't answered anything yet. What would you like to know?"
    no_source: str = "I haven't read from a document yet. Ask me a question first."
